"""Judges workers by their controls, and counts the votes that each item has."""
