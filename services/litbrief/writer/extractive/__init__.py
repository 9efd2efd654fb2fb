"""The writer for a machine with no model: the sources' own sentences, chosen and grouped."""
