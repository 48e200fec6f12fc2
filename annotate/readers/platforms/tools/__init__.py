"""The exports of labelling tools, whose answers are nested."""
