"""The files of a study that its user edits, and the pages that are made from them."""
