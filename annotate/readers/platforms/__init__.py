"""From any crowd platform's result files to votes.

`recognise` picks a reader from `layouts` or `tools`, which makes a `batch` of a file. `combine`
joins the batches, `questions` finds the one to read, and `extract` makes the votes.
"""
