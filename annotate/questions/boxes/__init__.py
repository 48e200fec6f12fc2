"""Labelled rectangles on an image."""
