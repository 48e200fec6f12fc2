"""The best and the worst of a few candidates."""
