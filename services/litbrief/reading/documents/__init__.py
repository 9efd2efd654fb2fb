"""Formats that hold one paper, other than PDF."""
