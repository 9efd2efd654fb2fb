"""Thinking: select each paper's sentences, outline, then write all sections at once."""
