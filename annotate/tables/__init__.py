"""Reads and writes tables as people save them. Nothing here knows about votes.

Start at read (a whole table), streaming (a block at a time) or write.
Bytes to text: source, text. What may be read: limits, counting.
Formats: delimited and dialect, json_records, parquet, workbook with opendocument and cell_values.
Rows to a table: grid, header, literals (a list in a cell), frames (a DataFrame for a path).
Large files: blocks, categories.
Tables for people to read: tabular, latex.
"""
