"""Reads WordNet, and builds the relations task's controls from it."""
