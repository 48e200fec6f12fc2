"""The dashboard's handlers. They run off the event loop, and none reads a study's ledger."""
