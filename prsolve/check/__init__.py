"""The certificate format and its checker. It imports no solver."""
