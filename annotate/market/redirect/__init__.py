"""Runs a program written for MTurk, unedited, against the market."""
