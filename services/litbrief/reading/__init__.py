"""Turns files into papers. Each format's parser is imported when a file first needs it."""

from litbrief.reading.files import linked_files, read
from litbrief.reading.formats import is_bulk, is_supported
from litbrief.reading.paper import Limits, Paper

__all__ = ["Limits", "Paper", "is_bulk", "is_supported", "linked_files", "read"]
