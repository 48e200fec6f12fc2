"""One module for each group of features."""
