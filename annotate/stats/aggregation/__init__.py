"""The ways to combine an item's votes into a label."""
