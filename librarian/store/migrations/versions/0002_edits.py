"""Proposals that edit a line, what the rules last found, the names in memories, and expiry."""

import sqlalchemy as sa
from alembic import op

revision = "0002_edits"
down_revision = "0001_first"

# Text is ordered by its bytes on both databases, whatever the server's locale.
_TEXT = sa.String().with_variant(sa.String(collation="C"), "postgresql")


def upgrade() -> None:
    with op.batch_alter_table("patches") as patches:
        patches.alter_column("memory_id", existing_type=sa.Integer(), nullable=True)
    op.add_column("memories", sa.Column("expires_at", sa.DateTime(timezone=True), nullable=True))
    op.create_index("ix_memories_expires_at", "memories", ["expires_at"])
    op.add_column("proposals", sa.Column("kind", _TEXT, nullable=True))
    op.add_column("proposals", sa.Column("filed_by", _TEXT, nullable=True))
    op.create_table(
        "flaws",
        sa.Column("proposal_id", sa.Integer(), nullable=False, autoincrement=False),
        sa.Column("file_id", sa.Integer(), nullable=True),
        sa.Column("flaw", sa.JSON(), nullable=False),
        sa.Column("stamp", _TEXT, nullable=True),
        sa.Column("has_line", sa.Boolean(), nullable=False),
        sa.Column("has_fix", sa.Boolean(), nullable=False),
        sa.Column("disproves", sa.Boolean(), nullable=False),
        sa.Column("salt", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["file_id"], ["files.id"], name="fk_flaws_file_id"),
        sa.ForeignKeyConstraint(["proposal_id"], ["proposals.id"], name="fk_flaws_proposal_id"),
        sa.PrimaryKeyConstraint("proposal_id", name="pk_flaws"),
    )
    op.create_index("ix_flaws_file_id", "flaws", ["file_id"])
    op.create_table(
        "looks",
        sa.Column("project", _TEXT, nullable=False),
        sa.Column("stamp", _TEXT, nullable=False),
        sa.Column("last_change", sa.Integer(), nullable=False),
        sa.Column("flaws", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("project", name="pk_looks"),
    )
    op.create_table(
        "checkouts",
        sa.Column("root", _TEXT, nullable=False),
        sa.Column("scope", _TEXT, nullable=False),
        sa.PrimaryKeyConstraint("root", "scope", name="pk_checkouts"),
    )
    op.create_table(
        "names",
        sa.Column("name", _TEXT, nullable=False),
        sa.Column("memory_id", sa.Integer(), nullable=False),
        sa.Column("whole", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["memory_id"], ["memories.id"], name="fk_names_memory_id"),
        sa.PrimaryKeyConstraint("name", "memory_id", name="pk_names"),
    )
    op.create_index("ix_names_memory_id", "names", ["memory_id"])
    op.create_table(
        "names_edition",
        sa.Column("edition", _TEXT, nullable=False),
        sa.Column("last_change", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("edition", name="pk_names_edition"),
    )
    _add_roles()
    if op.get_bind().dialect.name == "postgresql":
        # The planner's statistics hold samples of a column, where a purge could not reach them.
        op.execute("ALTER TABLE names ALTER name SET STATISTICS 0")
        op.execute("ALTER TABLE origins ALTER entry_title SET STATISTICS 0")


def _add_roles() -> None:
    """A file without an edition is read again, which gives its lines their roles."""
    op.add_column("files", sa.Column("edition", sa.Integer(), nullable=True))
    op.add_column("files", sa.Column("keeps_details", sa.Boolean(), nullable=True))
    op.add_column("origins", sa.Column("role", _TEXT, nullable=True))
    op.add_column("origins", sa.Column("entry_title", _TEXT, nullable=True))
    op.add_column("origins", sa.Column("entry_line", sa.Integer(), nullable=True))
    for flag in ("entry_is_dated", "is_detail", "dated_by_tracking"):
        op.add_column("origins", sa.Column(flag, sa.Boolean(), nullable=True))
    op.execute("UPDATE files SET keeps_details = TRUE")
    op.execute(
        """UPDATE origins SET dated_by_tracking = TRUE WHERE memory_id IN (
            SELECT i.memory_id FROM change_items i JOIN changes c ON c.id = i.change_id
            JOIN memories m ON m.id = i.memory_id WHERE c.action = 'track' AND m.created_at = m.recorded_at
        )"""
    )
