"""Turns evidence into checked text."""
