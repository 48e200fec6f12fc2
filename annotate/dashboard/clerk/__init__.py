"""The process that does a folder's jobs, runs its `watch`, and keeps its views fresh."""
