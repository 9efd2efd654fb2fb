"""Runs a service's Alembic revisions, which are `<service>/migrations/NNNN_*.py`."""

from pathlib import Path

import sqlalchemy as sa

_HERE = Path(__file__).parent


def migrate(db: sa.Connection, service: str) -> None:
    """A store that is newer than the code is left as it is.

    Revisions only add, so that the release before them runs on during a rollout or a rollback.
    """
    revisions, version_table = _HERE.parent / service / "migrations", f"{service}_version"
    head = max(path.name[:4] for path in revisions.glob("[0-9]*.py"))
    if sa.inspect(db).has_table(version_table):
        versions = sa.table(version_table, sa.column("version_num"))
        if (db.scalar(sa.select(versions)) or "") >= head:
            return

    # Imported late: it would double the start-up time of a command.
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": db, "version_table": version_table})
    config.set_main_option("path_separator", "newline")
    for option, path in (("script_location", _HERE / "alembic"), ("version_locations", revisions)):
        config.set_main_option(option, str(path).replace("%", "%%"))
    command.upgrade(config, "head")
