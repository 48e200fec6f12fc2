"""The better of two candidates."""
