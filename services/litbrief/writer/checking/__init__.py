"""Judges each sentence against what it cites. It annotates, and never rewrites."""

from litbrief.writer.checking.checker import Checker
from litbrief.writer.checking.settings import CheckerSettings

__all__ = ["Checker", "CheckerSettings"]
