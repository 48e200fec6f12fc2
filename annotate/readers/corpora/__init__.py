"""Reads phrase pairs, paraphrases, parses and translations."""
