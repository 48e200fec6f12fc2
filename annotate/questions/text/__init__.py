"""A transcript, a translation or a reason."""
