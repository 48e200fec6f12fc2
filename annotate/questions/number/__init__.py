"""A number, typed or on a slider."""
