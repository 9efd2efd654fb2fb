import sqlalchemy as sa

from litbrief.store.columns import Serial

metadata = sa.MetaData()

WHOLE_REPORT = -1  # NULL would not count in the unique key

feedback = sa.Table(
    "feedback",
    metadata,
    sa.Column("id", Serial, primary_key=True),
    sa.Column("owner", sa.Text, nullable=False),
    sa.Column("report", sa.Text, nullable=False, index=True),
    sa.Column("section", sa.Integer, nullable=False),
    sa.Column("document", sa.Text, nullable=False),
    sa.Column("rating", sa.Integer, nullable=False),
    sa.Column("comment", sa.Text, nullable=False),
    sa.Column("mode", sa.Integer, nullable=False),
    sa.Column("update_time", sa.Double, nullable=False),
    sa.UniqueConstraint("owner", "report", "section", "document", name="one_vote_on_a_target"),
)

preferences = sa.Table(
    "preferences",
    metadata,
    sa.Column("id", Serial, primary_key=True),
    sa.Column("owner", sa.Text, nullable=False),
    sa.Column("preferred", sa.Text, nullable=False, index=True),
    sa.Column("other", sa.Text, nullable=False, index=True),
    sa.Column("preferred_mode", sa.Integer, nullable=False),
    sa.Column("other_mode", sa.Integer, nullable=False),
    sa.Column("update_time", sa.Double, nullable=False),
    sa.UniqueConstraint("owner", "preferred", "other", name="one_choice_in_a_pair"),
)

# A user consents for as long as they have a row here.
consents = sa.Table(
    "consents",
    metadata,
    sa.Column("owner", sa.Text, primary_key=True),
    sa.Column("update_time", sa.Double, nullable=False),
)
