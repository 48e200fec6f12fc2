"""The commands of `annotate model`."""
