"""The words that workers read, in their own language."""
