"""Reads and writes tables as people save them. Nothing here knows about votes."""
