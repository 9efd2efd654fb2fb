"""Finds the files under a user's paths, sends them, and waits until each is read."""

import asyncio
import os
import zlib
from collections.abc import AsyncIterator, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from litbrief.errors import InvalidArgument, NotFound
from litbrief.reading import is_bulk, is_supported, linked_files
from litbrief.runtime.channel import Channel
from litbrief.text import clean
from litbrief.v1.job_pb2 import STATE_QUEUED, STATE_RUNNING
from litbrief.v1.library_pb2 import CreateUploadRequest, Selection, Upload, WaitUploadsRequest
from litbrief.v1.library_pb2_grpc import LibraryServiceStub
from litbrief.v1.paper_pb2 import Metadata

if TYPE_CHECKING:
    from litbrief.v1.library_pb2_grpc import LibraryServiceAsyncStub

_PIECE_BYTES = 2**20
# Enough to keep the readers busy, and few enough that one WaitUploads call covers them.
_FILES_UNDER_WAY = 64


@dataclass(frozen=True)
class LocalFile:
    path: Path
    # What a bibliography that points at the file says of it.
    metadata: Metadata | None = None

    @property
    def label(self) -> str:
        return clean(str(self.path))


@dataclass(frozen=True)
class Added:
    """What became of one file."""

    file: LocalFile
    # Unset if the file could not even be sent.
    upload: Upload | None
    # Each names the file and a cause. A bulk file can have some and still add papers.
    problems: list[str]


def find_files(
    paths: Iterable[str | os.PathLike[str]], selection: Selection | None = None
) -> tuple[list[LocalFile], list[Path]]:
    """The files to send, and those in folders that are of no known format."""
    found: dict[Path, LocalFile] = {}
    passed_over: list[Path] = []
    for given in (Path(path).expanduser() for path in paths):
        if not given.exists():
            raise NotFound(f"{clean(str(given))}: no such file or folder")
        for path in _walk(given) if given.is_dir() else [given]:
            if path != given and not is_supported(path.name):
                passed_over.append(path)
                continue
            found.setdefault(path.resolve(), LocalFile(path))
            for linked, metadata in _linked(path):
                found[linked.resolve()] = LocalFile(linked, metadata)
    return [file for file in found.values() if _in_shard(file, selection)], passed_over


async def add_files(
    channel: Channel, files: Iterable[LocalFile], collection: str, selection: Selection | None
) -> AsyncIterator[Added]:
    """Yields each file as it is finished with. One that fails never stops the rest."""
    library = LibraryServiceStub(channel.for_stubs)
    under_way: list[tuple[LocalFile, Upload]] = []

    async def finished() -> list[Added]:
        names = [upload.name for _, upload in under_way]
        latest = (await library.WaitUploads(WaitUploadsRequest(names=names))).uploads
        for (_, upload), now in zip(under_way, latest, strict=True):
            now.duplicate = upload.duplicate
            upload.CopyFrom(now)
        done = [_outcome(file, upload) for file, upload in under_way if _has_ended(upload)]
        under_way[:] = [(file, upload) for file, upload in under_way if not _has_ended(upload)]
        return done

    for file in files:
        sent = await _send(library, file, collection, selection)
        if isinstance(sent, Added):
            yield sent
        else:
            under_way.append((file, sent))
        while len(under_way) >= _FILES_UNDER_WAY:
            for added in await finished():
                yield added
    while under_way:
        for added in await finished():
            yield added


async def _send(
    library: "LibraryServiceAsyncStub",
    file: LocalFile,
    collection: str,
    selection: Selection | None,
) -> Added | Upload:
    """The outcome, if it is known at once, or else the upload to wait for."""
    try:
        upload = await library.CreateUpload(_pieces(file, collection, selection))
    except OSError as error:
        return Added(file, None, [f"{file.label}: {error.strerror}"])
    except InvalidArgument as error:
        if error.field.startswith(("collection", "selection")):
            raise  # no fault of this file's, and the same for all
        return Added(file, None, [f"{file.label}: {error}"])
    return _outcome(file, upload) if _has_ended(upload) else upload


def _walk(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX")))
        yield from (Path(parent, name) for name in sorted(names) if not name.startswith("."))
        # A folder that cannot be listed is given out as a file, to be reported like one.
        closed = (Path(parent, name) for name in folders)
        yield from (path for path in closed if not os.access(path, os.R_OK | os.X_OK))


def _linked(path: Path) -> list[tuple[Path, Metadata]]:
    try:
        return list(linked_files(path))
    except (OSError, InvalidArgument):
        return []  # sending the file will name the cause


def _in_shard(file: LocalFile, selection: Selection | None) -> bool:
    """Every loader sends every bulk file, and the server takes that loader's share of it."""
    if not (selection and selection.shard_count) or is_bulk(file.path.name):
        return True
    return zlib.crc32(os.fsencode(file.path.name)) % selection.shard_count == selection.shard


async def _pieces(
    file: LocalFile, collection: str, selection: Selection | None
) -> AsyncIterator[CreateUploadRequest]:
    with file.path.open("rb") as content:
        yield CreateUploadRequest(
            collection=collection,
            filename=clean(file.path.name),
            metadata=file.metadata,
            selection=selection if is_bulk(file.path.name) else None,
        )
        while piece := await asyncio.to_thread(content.read, _PIECE_BYTES):
            yield CreateUploadRequest(content=piece)


def _has_ended(upload: Upload) -> bool:
    return upload.state not in (STATE_QUEUED, STATE_RUNNING)


def _outcome(file: LocalFile, upload: Upload) -> Added:
    problems = [f"{file.label}, {part.location}: {part.message}" for part in upload.problems]
    if (more := upload.problem_count - len(problems)) > 0:
        problems.append(f"{file.label}: {more:,} more records could not be read")
    if upload.HasField("failure"):
        problems.append(f"{file.label}: {upload.failure.message}")
    return Added(file, upload, problems)
