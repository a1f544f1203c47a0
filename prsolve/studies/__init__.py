"""Many runs at once: `compare` and `smooth`, on local processes or on a cluster."""
