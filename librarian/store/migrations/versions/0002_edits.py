"""Proposals that edit a line, what the rules last found, and the names that memories mention."""

import sqlalchemy as sa
from alembic import op

revision = "0002_edits"
down_revision = "0001_first"

# Text is ordered by its bytes on both databases, whatever the server's locale.
_TEXT = sa.String().with_variant(sa.String(collation="C"), "postgresql")


def upgrade() -> None:
    with op.batch_alter_table("patches") as patches:
        patches.alter_column("memory_id", existing_type=sa.Integer(), nullable=True)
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
    if op.get_bind().dialect.name == "postgresql":
        # The planner's statistics hold samples of a column, where a purge could not reach them.
        op.execute("ALTER TABLE names ALTER name SET STATISTICS 0")
