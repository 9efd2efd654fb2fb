"""Zip and tar files. Members are streamed, and their names are only labels."""
