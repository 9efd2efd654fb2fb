import sqlalchemy as sa
from alembic import op

from litbrief.store.columns import Serial

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "reports",
        sa.Column("id", Serial, primary_key=True),
        sa.Column("name", sa.Text, nullable=False, unique=True),
        sa.Column("owner", sa.Text, nullable=False),
        sa.Column("state", sa.Integer, nullable=False),
        sa.Column("queue", sa.Text, nullable=False),
        sa.Column("turn", sa.BigInteger, nullable=False),
        sa.Column("attempt", sa.Integer, nullable=False),
        sa.Column("lease_end", sa.Double, nullable=False),
        sa.Column("traceparent", sa.Text, nullable=False),
        sa.Column("create_time", sa.Double, nullable=False),
        sa.Column("end_time", sa.Double),
        sa.Column("request_id", sa.Text),
        sa.Column("thread", sa.Text, nullable=False, index=True),
        sa.Column("version", sa.Integer, nullable=False),
        sa.Column("sharing", sa.LargeBinary, nullable=False),
        sa.Column("summary", sa.LargeBinary),
        sa.Column("accepted", sa.LargeBinary, nullable=False),
        sa.UniqueConstraint("owner", "request_id", name="one_report_for_a_request"),
        sa.Index("reports_in_turn", "state", "turn"),
        sa.Index("reports_of_owner", "owner", "state"),
    )
    op.create_table(
        "report_events",
        _of_a_report(),
        sa.Column("last_number", sa.BigInteger, primary_key=True),
        sa.Column("batch", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "report_archives",
        _of_a_report(),
        sa.Column("folded", sa.LargeBinary, nullable=False),
        sa.Column("log", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "report_requests",
        sa.Column("id", Serial, primary_key=True),
        sa.Column("owner", sa.Text, nullable=False, index=True),
        sa.Column("create_time", sa.Double, nullable=False),
    )
    op.create_table(
        "api_keys",
        sa.Column("id", Serial, primary_key=True),
        sa.Column("name", sa.Text, nullable=False, unique=True),
        sa.Column("owner", sa.Text, nullable=False, index=True),
        sa.Column("display_name", sa.Text, nullable=False),
        sa.Column("principal", sa.LargeBinary, nullable=False),
        sa.Column("secret_hash", sa.Text, nullable=False, unique=True),
        sa.Column("create_time", sa.Double, nullable=False),
        sa.Column("expire_time", sa.Double, nullable=False),
    )


def _of_a_report() -> sa.Column[str]:
    parent = sa.ForeignKey("reports.name", ondelete="CASCADE")
    return sa.Column("report", sa.Text, parent, primary_key=True)
