"""Cited literature reports, with every sentence checked against its source."""
