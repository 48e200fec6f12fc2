"""Models' answers measured against people's, and data sets that mix the two."""
