"""Keeps what readers think of reports."""
