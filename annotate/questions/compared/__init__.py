"""What the kinds share whose answers are compared by likeness, not by equality."""
