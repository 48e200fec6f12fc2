"""Designs comparisons between candidates, and ranks the candidates from the votes on them."""
