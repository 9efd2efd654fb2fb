import re
from pathlib import Path
from typing import Annotated

import typer

from litbrief.cli import options
from litbrief.cli.session import command, connect
from litbrief.cli.terminal import progress_bar, say, write
from litbrief.client import Added, AsyncClient
from litbrief.client.files import add_files, find_files
from litbrief.errors import InvalidArgument
from litbrief.text import clean, counted
from litbrief.v1.library_pb2 import Selection

_PASSED_OVER_NAMED = 10


@command
async def add(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", readable=False)],
    collection: Annotated[
        str, typer.Option(metavar="NAME", help="Where to put them; a new name makes one.")
    ] = "",
    shard: Annotated[
        str | None, typer.Option(metavar="I/N", help="Take share I of N, counting from 0.")
    ] = None,
    subjects: Annotated[
        list[str] | None,
        typer.Option("--subject", metavar="NAME", help="Only a dump's records on this subject."),
    ] = None,
    years: options.Years = None,
    server: options.Server = None,
) -> None:
    """Add files, folders and archives to the library.

    A file that cannot be read is named with its cause, and the rest are added. If the command
    is stopped, run it again: it goes on from where it was.
    """
    first, last = options.year_range(years)
    selection = Selection(subjects=subjects, year_from=first, year_to=last)
    if shard is not None:
        selection.shard, selection.shard_count = _shard(shard)
    async with connect(server, "retriever") as client:
        outcomes = await send(client, paths, clean(collection), selection)

    new = known = 0
    for added in outcomes:
        if upload := added.upload:
            repeated = upload.duplicate_count + upload.duplicate * upload.added_count
            new, known = new + (not upload.duplicate) * upload.added_count, known + repeated
            if repeated:
                write(f"duplicate: {added.file.label} ({counted(repeated, 'paper')})\n")
    write(f"Added {counted(new, 'paper')}" + (f"; {known:,} already there.\n" if known else ".\n"))
    if failed := sum(bool(added.problems) for added in outcomes):
        raise InvalidArgument(
            f"{failed:,} of {counted(len(outcomes), 'file')} could not be read whole"
        )


async def send(
    client: AsyncClient, paths: list[Path], collection: str, selection: Selection | None = None
) -> list[Added]:
    """Adds the files, showing progress and naming each problem as it comes."""
    files, passed_over = find_files(paths, selection)
    for path in passed_over[:_PASSED_OVER_NAMED]:
        say(f"Passed over: {path}: not a format that litbrief reads")
    if (more := len(passed_over) - _PASSED_OVER_NAMED) > 0:
        say(f"Passed over: {counted(more, 'more file')} of other formats")
    if not files and not (selection and selection.shard_count):
        raise InvalidArgument(f"found no papers to read in {', '.join(map(str, paths))}")

    outcomes = []
    with progress_bar(f"Reading {counted(len(files), 'file')}") as show:
        async for added in add_files(client.channel, files, collection, selection):
            outcomes.append(added)
            show(len(outcomes), len(files))
            for problem in added.problems:
                say(f"Not read: {problem}")
    return outcomes


def _shard(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"(\d{1,6})/(\d{1,6})", text)
    if not found or int(found[1]) >= int(found[2]):
        raise InvalidArgument(f'--shard "{text}": expected I/N, with I from 0 to N-1')
    return int(found[1]), int(found[2])
