"""Durable, version-stamped databases with explicit transactions, on SQLite or PostgreSQL."""
