"""From cells to roles: what each column means, for files, data frames and attributes alike."""
