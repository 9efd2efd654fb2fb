"""Options and arguments that several commands share."""

import re
from typing import Annotated, Literal

import typer
from google.protobuf.field_mask_pb2 import FieldMask

from litbrief.errors import InvalidArgument
from litbrief.text import clean
from litbrief.v1.paper_pb2 import Filters, Scope

Server = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="A gateway to use. Without one, all runs here."),
]
ModelUrl = Annotated[
    str | None, typer.Option(metavar="URL", help="A model server's root, or its /v1.")
]
Model = Annotated[str | None, typer.Option(metavar="NAME", help="The model to ask for.")]
Collections = Annotated[
    list[str] | None, typer.Option("--collection", metavar="NAME", help="Only this collection.")
]
Years = Annotated[
    str | None, typer.Option(metavar="RANGE", help="Only 2020, 2018-2022, 2020- or -2015.")
]
Authors = Annotated[
    list[str] | None, typer.Option("--author", metavar="NAME", help="Only papers by this author.")
]
Venues = Annotated[
    list[str] | None, typer.Option("--venue", metavar="NAME", help="Only papers in this venue.")
]
Groups = Annotated[
    list[str] | None, typer.Option("--group", metavar="NAME", help="Let this group read it.")
]
CampusWide = Annotated[
    bool, typer.Option("--campus-wide", help="Let everyone who can sign in read it.")
]
ListFormat = Annotated[Literal["text", "json"], typer.Option("--format")]

_YEARS = re.compile(r"(?P<first>\d{4})?\s*(?P<dash>[-–—:]|\.\.|to)?\s*(?P<last>\d{4})?")


def year_range(years: str | None) -> tuple[int | None, int | None]:
    if years is None:
        return None, None
    found = _YEARS.fullmatch(years.strip())
    if not found or not (found["first"] or found["last"]) or (found["last"] and not found["dash"]):
        raise InvalidArgument(f'--years "{years}": expected 2020, 2018-2022, 2020- or -2015')
    ends = found["first"], found["last"] if found["dash"] else found["first"]
    first, last = (int(year) if year else None for year in ends)
    if first and last and first > last:
        raise InvalidArgument(f"--years runs backwards, from {first} to {last}")
    return first, last


def scope_of(
    collections: list[str] | None,
    years: str | None,
    authors: list[str] | None,
    venues: list[str] | None,
) -> Scope:
    first, last = year_range(years)
    filters = Filters(
        year_from=first,
        year_to=last,
        authors=map(clean, authors or []),
        venues=map(clean, venues or []),
    )
    return Scope(collections=map(clean, collections or []), filters=filters)


def mask(*paths: str) -> FieldMask:
    return FieldMask(paths=paths)


def resource(kind: str, name: str) -> str:
    """People may leave "reports/" and the like off a name."""
    return f"{kind}/{clean(name).strip().removeprefix(f'{kind}/')}"
