"""Reports as Fast is asked for them and as it writes them, by the writer's own code."""

from collections.abc import Sequence
from contextlib import aclosing

from litbrief.errors import FailedPrecondition
from litbrief.reports.fold import apply
from litbrief.reports.references import blocks_of
from litbrief.reports.runs import runs
from litbrief.runtime.settings import load
from litbrief.v1.paper_pb2 import Source
from litbrief.v1.report_pb2 import Block, Citation, Notice, Report, Writer
from litbrief.writer import astabrief
from litbrief.writer.brief import Brief
from litbrief.writer.fast import FastWriter, prompt_for, template_at_hand
from litbrief.writer.model.calls import inert
from litbrief.writer.model.session import Model
from litbrief.writer.parsing.keys import Keys
from litbrief.writer.settings import WriterSettings

Turns = list[dict[str, str]]


class FastFormat:
    def __init__(self, profile: str | None) -> None:
        """Unset, the profile is LITBRIEF_PROMPT_PROFILE. It may download AstaBrief's prompt."""
        settings = load(WriterSettings, {"prompt_profile": profile})
        self.profile = settings.prompt_profile
        self._chosen = "prompt_profile" in settings.model_fields_set
        self.generic = self.profile == "generic"
        self.template = template_at_hand(settings) or astabrief.pull()

    def prompt(self, report: Report) -> Turns:
        asked = prompt_for(self.template, report.question, report.sources, generic=self.generic)
        return [{"role": "user", "content": asked}]

    def confirm(self, writer: Writer) -> None:
        """The profile is the server's setting, which this command's environment may lack."""
        differs = writer.kind == Writer.KIND_FAST and writer.prompt_profile != self.profile
        if differs and not self._chosen:
            raise FailedPrecondition(
                f"Fast has written with the {writer.prompt_profile} prompt here: "
                "say with --prompt-profile which one the new model is to be served with"
            )

    async def write(self, model: Model, question: str, sources: Sequence[Source]) -> Report:
        """Its sources are those that fitted in the model's context."""
        report, writer = Report(question=question), FastWriter(model, self.template, self.generic)
        async with aclosing(writer.compose(Brief(question, question, sources))) as events:
            async for event in events:
                apply(report, event)
        return report


def completion(report: Report) -> Turns:
    """The text that Fast's parser would read as this report, less its tables."""
    keys, parts = Keys(report.sources).of, []
    for section in report.sections:
        text, previous = f"SECTION; {section.title}" if section.title else "", None
        for block in section.blocks:
            if block.kind != Block.KIND_TABLE:
                in_a_list = block.kind == previous == Block.KIND_ITEM
                text += "\n" if in_a_list or block.kind == Block.KIND_SUMMARY else "\n\n"
                text += _line(block, keys)
                previous = block.kind
        if previous is not None:
            parts.append(text.lstrip("\n"))
    return [{"role": "assistant", "content": inert("\n\n".join(parts))}]


def _line(block: Block, keys: dict[str, str]) -> str:
    bullet = f"{block.ordinal}. " if block.ordinal else "- "
    line = {
        Block.KIND_SUMMARY: "TLDR; ",
        Block.KIND_HEADING: "### ",
        Block.KIND_ITEM: "  " * block.depth + bullet,
    }.get(block.kind, "")
    for run in runs(block):
        words, mark = run.text.strip(), "**" * run.strong + "*" * run.italic
        line += run.text.replace(words, f"{mark}{words}{mark}", 1) if words else run.text
        for citation in run.citations:
            if citation.kind == Citation.KIND_MEMORY:
                line += " (LLM Memory)"
            elif citation.document in keys:
                line += f" {keys[citation.document]}"
            elif citation.original.startswith("["):  # an invented author and year is in the text
                line += f" {citation.original}"
    return line


def flaw(report: Report) -> str | None:
    """Why no model should learn to write like this, whatever its statistics."""
    if not any(block.text for block in blocks_of(report)):
        return "no_text"
    if any(notice.kind == Notice.KIND_CUT_OFF for notice in report.notices):
        return "cut_off"
    kinds = {citation.kind for block in blocks_of(report) for citation in block.citations}
    return "cites_outside_its_sources" if kinds - {Citation.KIND_SOURCE} else None
