"""The study's own database of what it has ordered, received and decided."""
