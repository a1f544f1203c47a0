"""The kinds of evidence that every problem with scenarios shares, a file for each."""
