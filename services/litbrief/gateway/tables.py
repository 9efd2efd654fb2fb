import sqlalchemy as sa

from litbrief.store.columns import Proto, Serial
from litbrief.store.jobs import job_columns
from litbrief.v1.account_pb2 import Principal
from litbrief.v1.event_pb2 import AcceptedReport, EventBatch
from litbrief.v1.report_pb2 import Report, Sharing

metadata = sa.MetaData()


def _of_a_report() -> sa.Column[str]:
    parent = sa.ForeignKey("reports.name", ondelete="CASCADE")
    return sa.Column("report", sa.Text, parent, primary_key=True)


reports = sa.Table(
    "reports",
    metadata,
    *job_columns(),
    sa.Column("request_id", sa.Text),
    sa.Column("thread", sa.Text, nullable=False, index=True),
    sa.Column("version", sa.Integer, nullable=False),
    sa.Column("sharing", Proto(Sharing), nullable=False),
    # What listings show of a report that has ended: its fold, less text and sources.
    sa.Column("summary", Proto(Report)),
    sa.Column("accepted", Proto(AcceptedReport), nullable=False),
    sa.UniqueConstraint("owner", "request_id", name="one_report_for_a_request"),
    sa.Index("reports_in_turn", "state", "turn"),
    sa.Index("reports_of_owner", "owner", "state"),
)

# The log of a report that is being written.
report_events = sa.Table(
    "report_events",
    metadata,
    _of_a_report(),
    sa.Column("last_number", sa.BigInteger, primary_key=True),
    sa.Column("batch", Proto(EventBatch), nullable=False),
)

# A report that has ended: its fold, and its whole log as one deflated EventBatch.
report_archives = sa.Table(
    "report_archives",
    metadata,
    _of_a_report(),
    sa.Column("folded", Proto(Report), nullable=False),
    sa.Column("log", sa.LargeBinary, nullable=False),
)

# The last day's requests. Apart from `reports`, so that deleting one wins no quota back.
report_requests = sa.Table(
    "report_requests",
    metadata,
    sa.Column("id", Serial, primary_key=True),
    sa.Column("owner", sa.Text, nullable=False, index=True),
    sa.Column("create_time", sa.Double, nullable=False),
)

api_keys = sa.Table(
    "api_keys",
    metadata,
    sa.Column("id", Serial, primary_key=True),
    sa.Column("name", sa.Text, nullable=False, unique=True),
    sa.Column("owner", sa.Text, nullable=False, index=True),
    sa.Column("display_name", sa.Text, nullable=False),
    sa.Column("principal", Proto(Principal), nullable=False),
    sa.Column("secret_hash", sa.Text, nullable=False, unique=True),
    sa.Column("create_time", sa.Double, nullable=False),
    sa.Column("expire_time", sa.Double, nullable=False),
)
