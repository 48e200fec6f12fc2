"""Writes the labels as a training set, with splits and a card."""
