"""What a study's own people decide and do. It needs no lock, so nobody waits for `watch`."""
