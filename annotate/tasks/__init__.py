"""A task's two files, task.toml and task.html: reading, checking and rendering them."""
