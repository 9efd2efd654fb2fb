"""The entry point: finds the command, runs it, and turns a failure into one line."""

import importlib
import os
import sys
from typing import Annotated, NoReturn

import typer

from litbrief.errors import Error

# name: (where it is, in this package; what it does). A Typer there is a group of commands.
COMMANDS = {
    "ask": ("ask:ask", "Write a cited, checked report on a question."),
    "add": ("add:add", "Add files, folders and archives to the library."),
    "search": ("search:search", "Find the passages that bear on a query."),
    "check": ("check:check", "Judge claims against their sources."),
    "reports": ("reports:app", "List, show, share, cancel and delete reports."),
    "docs": ("documents:app", "List, correct and delete papers."),
    "collections": ("collections:app", "List, share and delete collections."),
    "feedback": ("feedback:feedback", "Rate a report, a section or a citation, or compare two."),
    "keys": ("keys:app", "Issue, list and revoke API keys."),
    "account": ("account:app", "Show who you are; consent to training; export or erase your data."),
    "usage": ("usage:usage", "Show how each mode is used and rated."),
    "eval": ("eval:evaluate", "Measure the quality of reports."),
    "bench": ("bench:bench", "Measure the speed of a deployment."),
    "data": ("data:app", "Make training data from what users have opted in."),
    "train": ("train:app", "Fine-tune a model on that data."),
    "serve": ("serve:serve", "Run all five services, or one."),
    "doctor": ("operations:doctor", "Check every dependency, and say how to mend it."),
    "models": ("operations:models", "Download what the services need to run offline."),
    "migrate": ("operations:migrate", "Bring the store's tables up to date."),
    "reindex": ("operations:reindex", "Rebuild the search index from the store."),
    "backup": ("operations:backup", "Copy the SQLite store to one file, while it is in use."),
}

_FAILED, _MISUSED, _INTERRUPTED = 1, 2, 130


def main() -> None:
    # gRPC's core would write its own lines to standard error, and we never fork.
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")
    os.environ.setdefault("GRPC_ENABLE_FORK_SUPPORT", "0")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    try:
        sys.exit(build_app(sys.argv[1:])(prog_name="litbrief", standalone_mode=False))
    except Error as error:
        traced = (
            f" (trace {error.trace_id})" if error.trace_id and error.reason == "INTERNAL" else ""
        )
        wait = f"; try again in {error.retry_after:.0f} s" if error.retry_after else ""
        _fail(f"{error}{wait}{traced}", _FAILED)
    except typer.TyperException as error:
        _fail(error.format_message(), _MISUSED)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(_FAILED)
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error), _FAILED)
    except (KeyboardInterrupt, typer.Abort):
        _fail("interrupted", _INTERRUPTED)


def build_app(arguments: list[str]) -> typer.Typer:
    """Only the command that `arguments` name is imported, which keeps start-up short."""
    app = typer.Typer(
        help="Cited literature reports, with every sentence checked against its source.",
        callback=_common_options,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    chosen = next((argument for argument in arguments if argument in COMMANDS), None)
    for name, (place, summary) in COMMANDS.items():
        module, _, attribute = place.partition(":")
        command = _not_loaded
        if name == chosen:
            command = getattr(importlib.import_module(f"litbrief.cli.{module}"), attribute)
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name, help=summary)
        else:
            app.command(name, help=command.__doc__ or summary, short_help=summary)(command)
    return app


def _not_loaded() -> None:
    raise typer.BadParameter("the command is ambiguous; put it before its options")


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"litbrief {version('litbrief')}")
        raise typer.Exit


def _common_options(
    server: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="A gateway to use. Without one, all runs here."),
    ] = None,
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    if server:
        os.environ["LITBRIEF_SERVER"] = server


def _fail(message: str, status: int) -> NoReturn:
    print(f"litbrief: {message}", file=sys.stderr)
    sys.exit(status)
