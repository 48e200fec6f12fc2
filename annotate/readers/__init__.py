"""Reads votes and gold from other tools' result files, and pairs from corpora."""
