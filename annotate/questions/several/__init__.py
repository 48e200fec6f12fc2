"""Any number of a question's options."""
