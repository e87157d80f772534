"""The file or row that each document came from."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "origins",
        sa.Column("collection_key", sa.Integer, sa.ForeignKey("collections.key", ondelete="CASCADE"), primary_key=True),
        sa.Column("origin", sa.String, primary_key=True),
        sa.Column("document_id", sa.String, nullable=False),
    )
    op.create_index("origins_by_document", "origins", ["collection_key", "document_id"])
