"""Brings workers from Prolific and other panels."""
