"""A look outlasts the session that was looked at."""

from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    with op.batch_alter_table("looks") as looks:
        looks.drop_constraint("fk_looks_session_id", type_="foreignkey")
        looks.create_foreign_key(
            "fk_looks_session_id", "sessions", ["session_id"], ["id"], ondelete="SET NULL"
        )
