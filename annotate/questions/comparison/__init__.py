"""What the kinds that compare candidates share."""
