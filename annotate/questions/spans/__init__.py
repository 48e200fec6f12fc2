"""Labelled stretches of a text."""
