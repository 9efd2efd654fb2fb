"""Fixtures for model servers."""
