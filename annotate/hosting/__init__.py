"""Putting a folder on a server, and keeping it safe there."""
