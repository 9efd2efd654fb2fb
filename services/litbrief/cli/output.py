"""Shows a report as it is written, and gives it out in the format asked for."""

import os
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer

from litbrief.cli.terminal import progress, say, write
from litbrief.client import AsyncClient
from litbrief.errors import InvalidArgument
from litbrief.reports.bibliography import PLAIN, STYLES, Style, bibliography_of, named_style
from litbrief.reports.exports import FORMATS, to_json
from litbrief.reports.fold import apply
from litbrief.reports.labels import describe_filters, label
from litbrief.reports.markdown import MarkdownStream
from litbrief.v1.event_pb2 import Event
from litbrief.v1.report_pb2 import MODE_AUTO, Mode, Report

_NAMES = [*FORMATS, "events"]

FormatOption = Annotated[
    str | None,
    typer.Option(
        "--format",
        metavar="|".join(_NAMES),
        help="By default md, or what the output file's extension says.",
    ),
]
FileOption = Annotated[
    Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write it to this file.")
]
StyleOption = Annotated[
    str | None,
    typer.Option(
        "--style",
        metavar="|".join([PLAIN, *STYLES, "FILE.csl"]),
        help="The citation style of md, html and docx.",
    ),
]


@dataclass(frozen=True)
class Output:
    format: str
    file: Path | None
    style: Style = None

    @classmethod
    def chosen(cls, name: str | None, file: Path | None, style: str | None) -> "Output":
        """Refuses now what would otherwise fail after the report is written."""
        suffix = file.suffix.lower() if file else ""
        implied = next((name for name, kind in FORMATS.items() if kind.suffix == suffix), "md")
        if (name := (name or implied).lower()) not in _NAMES:
            raise InvalidArgument(f'--format "{name}": expected one of {", ".join(_NAMES)}')
        if file and (
            file.is_dir() or not os.access(file if file.exists() else file.parent, os.W_OK)
        ):
            raise InvalidArgument(f"cannot write to {file}")
        if name == "docx" and not file and sys.stdout.isatty():
            raise InvalidArgument("a docx is no text for a terminal: give -o FILE")
        if style and not (name in FORMATS and FORMATS[name].prose):
            raise InvalidArgument(f"--style is for md, html and docx, not {name}")
        return cls(name, file, _style(style))

    async def follow(self, client: AsyncClient, started: Report) -> Report:
        """Returns the report once it has ended."""
        report, markdown, lines = started, MarkdownStream(), []
        # A style's citations depend on all the papers cited, so they wait for the end.
        live = None if self.file or self.style else self.format
        if report.last_event:
            report = Report(question=started.question, mode=started.mode)
        async for event in client.watch(started.name):
            if event.attempt and report.sections and live == "md":
                write("\n\n---\n\n**Note:** The report was interrupted, and starts again.\n\n")
                markdown = MarkdownStream()
            apply(report, event)
            if not (live == "md" and report.sections):
                _show_progress(event, report)
            if live == "md":
                write(markdown.advance(report))
            elif live == "events":
                write(f"{to_json(event)}\n")
            elif self.format == "events":
                lines.append(f"{to_json(event)}\n")

        report = await client.get(started.name)
        if report.HasField("failure") and not report.sections and self.format != "events":
            return report  # its one line of cause says all there is
        if live == "md":
            write(markdown.advance(report, final=True))
        elif self.format == "events":
            self._deliver("".join(lines).encode())
        else:
            self.export(report)
        return report

    def export(self, report: Report) -> None:
        self._deliver(FORMATS[self.format].render(report, self.style))

    def _deliver(self, content: bytes) -> None:
        if self.file:
            self.file.write_bytes(content)
        else:
            write(content)


def _style(name: str | None) -> Style:
    if not (name and name.lower().endswith(".csl")):
        return named_style(name)
    if not (file := Path(name).expanduser()).is_file():
        raise InvalidArgument(f"--style {name}: no such file")
    bibliography_of(Report(), file)
    return file


def _show_progress(event: Event, report: Report) -> None:
    match event.WhichOneof("change"):
        case "queue_position" if event.queue_position > 1:
            say(f"Waiting, at place {event.queue_position} in the queue")
        case "attempt" if event.attempt > 1:
            say(f"Starting again (attempt {event.attempt})")
        case "route":
            if filters := describe_filters(report.plan.filters):
                say(f"Only papers {filters}")
            if report.mode == MODE_AUTO:
                say(f"{label(Mode, event.route.mode).title()} mode, as {event.route.reason}")
        case "step":
            seconds = event.step.duration.ToTimedelta().total_seconds()
            progress(f"{event.step.name.capitalize()}: {event.step.detail} ({seconds:.1f} s)")
        case "section" if event.section.title:
            progress(f"Writing: {event.section.title}")
