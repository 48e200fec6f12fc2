"""One module for each method that the probe runs."""
