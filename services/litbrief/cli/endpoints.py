"""Options that name models, for the commands that measure and train."""

from typing import Annotated

import typer

Url = Annotated[str | None, typer.Option(metavar="URL", help="Its server's root, or its /v1.")]
Name = Annotated[str | None, typer.Option(metavar="NAME", help="The model to ask for there.")]
AllowExternal = Annotated[
    bool,
    typer.Option(
        "--allow-external", help="Let models outside the site see questions and passages."
    ),
]
Concurrency = Annotated[int, typer.Option(min=1, help="How many questions at once.")]
