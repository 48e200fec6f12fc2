"""What requesters may spend, and what workers have earned."""
