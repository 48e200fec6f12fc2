"""Candidates in order, the best first."""
