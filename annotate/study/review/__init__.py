"""Decides whose work is approved, rejected and replaced, and carries that out."""
