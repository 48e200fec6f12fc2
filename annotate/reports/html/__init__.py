"""The report: one page with plots, for a co-author."""
