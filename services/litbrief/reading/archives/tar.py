"""Tar files, read from front to back."""

import tarfile
from collections.abc import Iterator
from functools import partial
from typing import IO, cast

from litbrief.reading.archives.members import Opener, check_size, is_system_file, member_records
from litbrief.reading.paper import Limits, Record, damaged


class _Header(tarfile.TarInfo):
    """The standard reader takes a broken or missing header for the archive's end."""

    @classmethod
    def fromtarfile(cls, tarfile_: tarfile.TarFile) -> "_Header":
        try:
            return super().fromtarfile(tarfile_)
        except tarfile.HeaderError as error:
            if isinstance(error, tarfile.EOFHeaderError):  # type: ignore[attr-defined]
                raise
            raise damaged("the archive is damaged or cut short") from None


def records(stream: IO[bytes], limits: Limits) -> Iterator[Record]:
    count = size = 0
    with tarfile.open(fileobj=stream, mode="r|", tarinfo=_Header, errors="replace") as archive:
        while member := archive.next():
            archive.members.clear()  # type: ignore[attr-defined]
            count, size = count + 1, size + member.size
            check_size(count, size, limits)
            if member.isfile() and not is_system_file(member.name):
                opener = cast(Opener, partial(archive.extractfile, member))
                yield from member_records(member.name, opener, limits)
