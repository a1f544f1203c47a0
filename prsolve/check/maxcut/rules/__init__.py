"""A file for each kind of evidence."""
