"""Turns the stream that a model writes into events."""
