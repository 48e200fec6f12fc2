"""The methods that the probe runs."""
