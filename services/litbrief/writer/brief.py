"""What a writer is asked for, whether a whole report or a part of a follow-up."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from litbrief.v1.paper_pb2 import Source
from litbrief.writer.events import Events
from litbrief.writer.titles import title_for


@dataclass(frozen=True)
class Brief:
    question: str
    # The question's topic alone, without the words that set filters or give an instruction.
    query: str
    sources: Sequence[Source]
    # If set, exactly one section is wanted, under this heading.
    heading: str | None = None
    # What the report already says, and should not say again.
    written: Sequence[str] = ()

    @property
    def title(self) -> str:
        return title_for(self.question)


class Composer(Protocol):
    def compose(self, brief: Brief) -> Events:
        """The sources used, notices and a title, and then the sections."""
