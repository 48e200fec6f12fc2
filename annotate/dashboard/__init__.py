"""The requester's pages. They only read; a study's clerk, a process of its own, does the work."""
