"""Flat tables of results: a module for each platform's download, and for each common shape."""
