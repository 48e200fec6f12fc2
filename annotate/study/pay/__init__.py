"""Measures hourly pay, and pays bonuses once."""
