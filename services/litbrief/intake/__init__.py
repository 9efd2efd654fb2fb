"""Reads a question by rules, with no model: its filters, its parts, or its instruction."""
