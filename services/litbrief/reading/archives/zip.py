"""Zip files, in which a reference manager's export lends its metadata to the PDFs beside it."""

import posixpath
import unicodedata
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import IO

from litbrief.errors import InvalidArgument
from litbrief.reading.archives.members import check_size, is_system_file, member_records
from litbrief.reading.formats import EXPORTS, PDF, find_format
from litbrief.reading.paper import Limits, Record, damaged, unsupported
from litbrief.v1.paper_pb2 import Metadata

_ENCRYPTED, _NAMED_IN_UTF8 = 0x1, 0x800


def records(stream: IO[bytes], limits: Limits) -> Iterator[Record]:
    try:
        archive = zipfile.ZipFile(stream)
    except (NotImplementedError, ValueError):
        raise damaged("the archive is damaged") from None
    with archive:
        every = archive.infolist()
        check_size(len(every), sum(member.file_size for member in every), limits)
        members = [each for each in every if _is_file(_name(each))]
        loans = dict(_loans(archive, members, limits))
        lent = dict(loans.values())
        for member in members:
            name = _name(member)
            for record in member_records(
                name, partial(_open, archive, member), limits, lent.get(name)
            ):
                if record.location not in loans:  # The PDF stands for that record.
                    yield record


def _loans(
    archive: zipfile.ZipFile, members: list[zipfile.ZipInfo], limits: Limits
) -> Iterator[tuple[str, tuple[str, Metadata]]]:
    """Where each record is that points at a PDF in the archive, with that PDF and the metadata."""
    pdfs = defaultdict(set)
    for name in map(_name, members):
        if find_format(name) == PDF:
            pdfs[posixpath.basename(name)].add(name)
    for member in members if pdfs else ():
        name = _name(member)
        if find_format(name) not in EXPORTS:
            continue
        for record in member_records(name, partial(_open, archive, member), limits):
            with suppress(InvalidArgument):
                draft = record.parse()
                found = (_find(link, posixpath.dirname(name), pdfs) for link in draft.attachments)
                if pdf := next(filter(None, found), None):
                    yield record.location, (pdf, draft.metadata)


def _find(link: str, folder: str, pdfs: defaultdict[str, set[str]]) -> str | None:
    """The member at a relative path, or the only one whose path ends an absolute one."""
    link = unicodedata.normalize("NFC", link)
    namesakes = pdfs[posixpath.basename(link)]
    if (relative := posixpath.normpath(posixpath.join(folder, link))) in namesakes:
        return relative
    matches = [name for name in namesakes if link.endswith("/" + "/".join(name.split("/")[-2:]))]
    return matches[0] if len(matches) == 1 else None


def _is_file(name: str) -> bool:
    return not (name.endswith("/") or is_system_file(name))


def _name(member: zipfile.ZipInfo) -> str:
    name = member.filename
    if not member.flag_bits & _NAMED_IN_UTF8:  # macOS writes UTF-8 without saying so.
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return unicodedata.normalize("NFC", name).replace("\\", "/")


def _open(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> IO[bytes]:
    if member.flag_bits & _ENCRYPTED:
        raise InvalidArgument("the archive needs a password", reason="PASSWORD_PROTECTED")
    try:
        return archive.open(member)
    except NotImplementedError:
        raise unsupported("the member is compressed in a way that is not supported") from None
    except (zipfile.BadZipFile, OSError, ValueError):
        raise damaged("the member is damaged") from None
