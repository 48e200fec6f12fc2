"""Pick one of several options, which may form a scale."""
