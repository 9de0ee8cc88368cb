"""The first format."""

import sqlalchemy as sa
from alembic import op

revision = "0001_first"
down_revision = None

# Text is ordered by its bytes on both databases, whatever the server's locale.
_TEXT = sa.String().with_variant(sa.String(collation="C"), "postgresql")
_APPEND_ONLY = {
    "changes": ["id"],
    "change_items": ["change_id", "memory_id"],
    "reversals": ["change_id", "target_id"],
}


def upgrade() -> None:
    _create_tables()
    if op.get_bind().dialect.name == "sqlite":
        tokenizer = "porter unicode61 remove_diacritics 2 categories 'L* N* Co M*'"
        op.execute(f'CREATE VIRTUAL TABLE memory_terms USING fts5(terms, tokenize = "{tokenizer}")')
    else:
        _fit_to_postgresql()
    for table, key in _APPEND_ONLY.items():
        _keep_append_only(table, key)


def _fit_to_postgresql() -> None:
    op.execute("ALTER TABLE vectors ALTER vector TYPE vector USING NULL")
    op.execute("CREATE TEXT SEARCH DICTIONARY memory_stems (TEMPLATE = snowball, LANGUAGE = porter)")
    op.execute(
        "CREATE TABLE memory_terms (id integer PRIMARY KEY, size integer NOT NULL, terms tsvector NOT NULL)"
    )
    op.execute("CREATE INDEX ix_memory_terms_terms ON memory_terms USING gin (terms)")
    # The columns' own collation knows the case of ASCII alone, and not every server is built with ICU.
    known = set(op.get_bind().exec_driver_sql("SELECT collname FROM pg_collation").scalars())
    collation = next(name for name in ("und-x-icu", "C.utf8", "en_US.UTF-8", "default") if name in known)
    op.execute(
        "CREATE FUNCTION memory_lower(text) RETURNS text LANGUAGE sql IMMUTABLE AS "
        f'$$ SELECT lower($1 COLLATE "{collation}") $$'
    )
    op.execute("CREATE TABLE fingerprint_keys (key bytea PRIMARY KEY)")
    # A B-tree refuses a value of over 2.7 KB.
    for table, column in (("origins", "source"), ("proposals", "group_name")):
        op.execute(f"DROP INDEX ix_{table}_{column}")
        op.execute(f"CREATE INDEX ix_{table}_{column} ON {table} USING spgist ({column})")
    # The planner's statistics hold samples of a column, where a purge could not reach them.
    for table, columns in {
        "memories": ("text", "heading", "key"),
        "memory_terms": ("terms",),
        "origins": ("source", "external_id", "heading"),
        "probes": ("query",),
        "proposals": ("group_name",),
        "contents": ("data",),
        "patches": ("replacement",),
        "vectors": ("vector",),
    }.items():
        for column in columns:
            op.execute(f"ALTER TABLE {table} ALTER {column} SET STATISTICS 0")


def _keep_append_only(table: str, key: list[str]) -> None:
    if op.get_bind().dialect.name == "postgresql":
        op.execute(
            "CREATE OR REPLACE FUNCTION refuse_rewrite() RETURNS trigger LANGUAGE plpgsql AS "
            "$$ BEGIN RAISE EXCEPTION 'the audit log is append-only'; END $$"
        )
        op.execute(
            f"CREATE TRIGGER {table}_append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON {table} "
            "EXECUTE FUNCTION refuse_rewrite()"
        )
        return
    refuse = "BEGIN SELECT RAISE(ABORT, 'the audit log is append-only'); END"
    op.execute(f"CREATE TRIGGER {table}_no_update BEFORE UPDATE ON {table} {refuse}")
    op.execute(f"CREATE TRIGGER {table}_no_delete BEFORE DELETE ON {table} {refuse}")
    # INSERT OR REPLACE deletes a row without firing the delete trigger.
    same = " AND ".join(f"{column} = NEW.{column}" for column in key)
    op.execute(
        f"CREATE TRIGGER {table}_no_replace BEFORE INSERT ON {table} "
        f"WHEN EXISTS (SELECT 1 FROM {table} WHERE {same}) {refuse}"
    )


def _create_tables() -> None:
    op.create_table(
        "active_days",
        sa.Column("scope", _TEXT, nullable=False),
        sa.Column("day", sa.Date(), nullable=False),
        sa.Column("noted_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("scope", "day", name="pk_active_days"),
    )
    op.create_table(
        "answers",
        sa.Column("model", _TEXT, nullable=False),
        sa.Column("first", _TEXT, nullable=False),
        sa.Column("second", _TEXT, nullable=False),
        sa.Column("answer", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("model", "first", "second", name="pk_answers"),
    )
    op.create_table(
        "contents",
        sa.Column("digest", _TEXT, nullable=False),
        sa.Column("data", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("digest", name="pk_contents"),
    )
    op.create_table(
        "dreams",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("state", _TEXT, nullable=False),
        sa.Column("started_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("finished_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("applied", sa.Integer(), nullable=False),
        sa.Column("proposed", sa.Integer(), nullable=False),
        sa.Column("warnings", sa.JSON(), nullable=False),
        sa.Column("last_change", sa.Integer(), nullable=True),
        sa.Column("health", sa.Integer(), nullable=True),
        sa.PrimaryKeyConstraint("id", name="pk_dreams"),
    )
    op.create_table(
        "fingerprints",
        sa.Column("fingerprint", _TEXT, nullable=False),
        sa.PrimaryKeyConstraint("fingerprint", name="pk_fingerprints"),
    )
    op.create_table(
        "projects",
        sa.Column("root", _TEXT, nullable=False),
        sa.Column("scope", _TEXT, nullable=False),
        sa.PrimaryKeyConstraint("root", name="pk_projects"),
        sa.UniqueConstraint("scope", name="uq_projects_scope"),
    )
    op.create_table(
        "savings",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("tokens", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_savings"),
    )
    op.create_table(
        "sources",
        sa.Column("path", _TEXT, nullable=False),
        sa.Column("scope", _TEXT, nullable=True),
        sa.Column("auto", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("path", name="pk_sources"),
    )
    op.create_table(
        "vectors",
        sa.Column("model", _TEXT, nullable=False),
        sa.Column("digest", _TEXT, nullable=False),
        sa.Column("vector", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("model", "digest", name="pk_vectors"),
    )
    op.create_table(
        "files",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("path", _TEXT, nullable=False),
        sa.Column("root", _TEXT, nullable=True),
        sa.Column("identity", _TEXT, nullable=False),
        sa.Column("scope", _TEXT, nullable=False),
        sa.Column("readers", _TEXT, nullable=False),
        sa.Column("folder", _TEXT, nullable=True),
        sa.Column("applies_to", _TEXT, nullable=True),
        sa.Column("content", _TEXT, nullable=True),
        sa.ForeignKeyConstraint(["root"], ["sources.path"], name="fk_files_root"),
        sa.PrimaryKeyConstraint("id", name="pk_files"),
        sa.UniqueConstraint("path", name="uq_files_path"),
    )
    op.create_table(
        "proposals",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("state", _TEXT, nullable=False),
        sa.Column("action", _TEXT, nullable=False),
        sa.Column("label", _TEXT, nullable=True),
        sa.Column("tier", _TEXT, nullable=False),
        sa.Column("scope", _TEXT, nullable=False),
        sa.Column("score", sa.Float(), nullable=False),
        sa.Column("priority", sa.Float(), nullable=False),
        sa.Column("group_name", _TEXT, nullable=True),
        sa.Column("keep_id", sa.Integer(), nullable=True),
        sa.Column("operations", sa.JSON(), nullable=False),
        sa.Column("evidence", sa.JSON(), nullable=False),
        sa.Column("dream_id", sa.Integer(), nullable=True),
        sa.Column("filed_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("snoozed_until", sa.DateTime(timezone=True), nullable=True),
        sa.Column("replaced_by", sa.Integer(), nullable=True),
        sa.Column("draft", sa.JSON(), nullable=True),
        sa.Column("fingerprint", _TEXT, nullable=True),
        sa.ForeignKeyConstraint(["dream_id"], ["dreams.id"], name="fk_proposals_dream_id"),
        sa.PrimaryKeyConstraint("id", name="pk_proposals"),
        sa.UniqueConstraint("fingerprint", name="uq_proposals_fingerprint"),
    )
    op.create_index("ix_proposals_group_name", "proposals", ["group_name"])
    op.create_index("ix_proposals_queue", "proposals", ["state", "tier", "priority"])
    op.create_table(
        "changes",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("actor", _TEXT, nullable=False),
        sa.Column("action", _TEXT, nullable=False),
        sa.Column("reason", _TEXT, nullable=False),
        sa.Column("dream_id", sa.Integer(), nullable=True),
        sa.Column("proposal_id", sa.Integer(), nullable=True),
        sa.Column("proposal_before", _TEXT, nullable=True),
        sa.Column("proposal_after", _TEXT, nullable=True),
        sa.Column("attachment", _TEXT, nullable=True),
        sa.Column("previous", _TEXT, nullable=False),
        sa.Column("hash", _TEXT, nullable=False),
        sa.ForeignKeyConstraint(["dream_id"], ["dreams.id"], name="fk_changes_dream_id"),
        sa.ForeignKeyConstraint(["proposal_id"], ["proposals.id"], name="fk_changes_proposal_id"),
        sa.PrimaryKeyConstraint("id", name="pk_changes"),
    )
    op.create_index("ix_changes_dream_id", "changes", ["dream_id"])
    op.create_index("ix_changes_proposal_id", "changes", ["proposal_id"])
    op.create_table(
        "change_items",
        sa.Column("change_id", sa.Integer(), nullable=False),
        sa.Column("memory_id", sa.Integer(), nullable=False),
        sa.Column("before", _TEXT, nullable=True),
        sa.Column("after", _TEXT, nullable=False),
        sa.ForeignKeyConstraint(["change_id"], ["changes.id"], name="fk_change_items_change_id"),
        sa.PrimaryKeyConstraint("change_id", "memory_id", name="pk_change_items"),
    )
    op.create_index("ix_change_items_memory_id", "change_items", ["memory_id", "change_id"])
    op.create_table(
        "memories",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("uid", _TEXT, nullable=False),
        sa.Column("salt", sa.LargeBinary(), nullable=False),
        sa.Column("recorded_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("purged_by", sa.Integer(), nullable=True),
        sa.Column("digest", _TEXT, nullable=False),
        sa.Column("text", _TEXT, nullable=False),
        sa.Column("scope", _TEXT, nullable=False),
        sa.Column("type", _TEXT, nullable=False),
        sa.Column("state", _TEXT, nullable=False),
        sa.Column("tags", sa.JSON(), nullable=False),
        sa.Column("pinned", sa.Boolean(), nullable=False),
        sa.Column("confidence", sa.Float(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("heading", _TEXT, nullable=True),
        sa.Column("key", _TEXT, nullable=True),
        sa.Column("superseded_by", sa.Integer(), nullable=True),
        sa.Column("merged", sa.Boolean(), nullable=False),
        sa.Column("valid_from", sa.DateTime(timezone=True), nullable=True),
        sa.Column("deprecated_at", sa.DateTime(timezone=True), nullable=True),
        sa.ForeignKeyConstraint(["revision"], ["changes.id"], name="fk_memories_revision"),
        sa.PrimaryKeyConstraint("id", name="pk_memories"),
        sa.UniqueConstraint("uid", name="uq_memories_uid"),
    )
    op.create_index("ix_memories_id_scope", "memories", ["id", "scope"])
    op.create_index("ix_memories_key", "memories", ["key"])
    op.create_index("ix_memories_revision", "memories", ["revision"])
    op.create_index("ix_memories_state", "memories", ["state"])
    op.create_index("ix_memories_superseded_by", "memories", ["superseded_by"])
    op.create_table(
        "reversals",
        sa.Column("change_id", sa.Integer(), nullable=False),
        sa.Column("target_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["change_id"], ["changes.id"], name="fk_reversals_change_id"),
        sa.ForeignKeyConstraint(["target_id"], ["changes.id"], name="fk_reversals_target_id"),
        sa.PrimaryKeyConstraint("change_id", "target_id", name="pk_reversals"),
    )
    op.create_index("ix_reversals_target_id", "reversals", ["target_id"])
    op.create_table(
        "holds",
        sa.Column("memory_id", sa.Integer(), nullable=False),
        sa.Column("action", _TEXT, nullable=False),
        sa.ForeignKeyConstraint(["memory_id"], ["memories.id"], name="fk_holds_memory_id"),
        sa.PrimaryKeyConstraint("memory_id", "action", name="pk_holds"),
    )
    op.create_table(
        "links",
        sa.Column("loser_id", sa.Integer(), nullable=False),
        sa.Column("winner_id", sa.Integer(), nullable=False),
        sa.Column("verdict", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(["loser_id"], ["memories.id"], name="fk_links_loser_id"),
        sa.ForeignKeyConstraint(["winner_id"], ["memories.id"], name="fk_links_winner_id"),
        sa.PrimaryKeyConstraint("loser_id", "winner_id", name="pk_links"),
    )
    op.create_index("ix_links_winner_id", "links", ["winner_id"])
    op.create_table(
        "marks",
        sa.Column("memory_id", sa.Integer(), nullable=False),
        sa.Column("mark", _TEXT, nullable=False),
        sa.Column("seal", _TEXT, nullable=True),
        sa.ForeignKeyConstraint(["memory_id"], ["memories.id"], name="fk_marks_memory_id"),
        sa.PrimaryKeyConstraint("memory_id", name="pk_marks"),
    )
    op.create_table(
        "origins",
        sa.Column("memory_id", sa.Integer(), nullable=False),
        sa.Column("key", _TEXT, nullable=False),
        sa.Column("source", _TEXT, nullable=True),
        sa.Column("external_id", _TEXT, nullable=True),
        sa.Column("text_digest", _TEXT, nullable=False),
        sa.Column("occurrence", sa.Integer(), nullable=False),
        sa.Column("heading", _TEXT, nullable=True),
        sa.Column("line", sa.Integer(), nullable=True),
        sa.Column("end_line", sa.Integer(), nullable=True),
        sa.Column("said_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("file_id", sa.Integer(), nullable=True),
        sa.Column("removable", sa.Boolean(), nullable=True),
        sa.ForeignKeyConstraint(["file_id"], ["files.id"], name="fk_origins_file_id"),
        sa.ForeignKeyConstraint(["memory_id"], ["memories.id"], name="fk_origins_memory_id"),
        sa.PrimaryKeyConstraint("memory_id", name="pk_origins"),
        sa.UniqueConstraint("key", name="uq_origins_key"),
    )
    op.create_index("ix_origins_file_id", "origins", ["file_id"])
    op.create_index("ix_origins_source", "origins", ["source"])
    op.create_table(
        "patches",
        sa.Column("change_id", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("memory_id", sa.Integer(), nullable=False),
        sa.Column("path", _TEXT, nullable=False),
        sa.Column("content", _TEXT, nullable=True),
        sa.Column("start", sa.Integer(), nullable=False),
        sa.Column("stop", sa.Integer(), nullable=False),
        sa.Column("replacement", sa.LargeBinary(), nullable=True),
        sa.Column("mode", sa.Integer(), nullable=False),
        sa.Column("scrubbed", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["change_id"], ["changes.id"], name="fk_patches_change_id"),
        sa.ForeignKeyConstraint(["content"], ["contents.digest"], name="fk_patches_content"),
        sa.ForeignKeyConstraint(["memory_id"], ["memories.id"], name="fk_patches_memory_id"),
        sa.PrimaryKeyConstraint("change_id", "position", name="pk_patches"),
    )
    op.create_index("ix_patches_content", "patches", ["content"])
    op.create_index("ix_patches_memory_id", "patches", ["memory_id"])
    op.create_table(
        "probes",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("query", _TEXT, nullable=False),
        sa.Column("scope", _TEXT, nullable=False),
        sa.Column("memory_id", sa.Integer(), nullable=False),
        sa.Column("own", sa.Boolean(), nullable=False),
        sa.Column("at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(["memory_id"], ["memories.id"], name="fk_probes_memory_id"),
        sa.PrimaryKeyConstraint("id", name="pk_probes"),
    )
    op.create_index("ix_probes_memory_id", "probes", ["memory_id"])
    op.create_table(
        "proposal_members",
        sa.Column("proposal_id", sa.Integer(), nullable=False),
        sa.Column("memory_id", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("seen", _TEXT, nullable=False),
        sa.Column("exact_digest", _TEXT, nullable=False),
        sa.Column("spared", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["memory_id"], ["memories.id"], name="fk_proposal_members_memory_id"),
        sa.ForeignKeyConstraint(["proposal_id"], ["proposals.id"], name="fk_proposal_members_proposal_id"),
        sa.PrimaryKeyConstraint("proposal_id", "memory_id", name="pk_proposal_members"),
    )
    op.create_index("ix_proposal_members_memory_id", "proposal_members", ["memory_id"])
    op.create_table(
        "revisions",
        sa.Column("memory_id", sa.Integer(), nullable=False),
        sa.Column("change_id", sa.Integer(), nullable=False),
        sa.Column("before", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(["change_id"], ["changes.id"], name="fk_revisions_change_id"),
        sa.ForeignKeyConstraint(["memory_id"], ["memories.id"], name="fk_revisions_memory_id"),
        sa.PrimaryKeyConstraint("memory_id", "change_id", name="pk_revisions"),
    )
    op.create_index("ix_revisions_change_id", "revisions", ["change_id"])
    op.create_table(
        "uses",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("memory_id", sa.Integer(), nullable=False),
        sa.Column("kind", _TEXT, nullable=False),
        sa.Column("times", sa.Integer(), nullable=False),
        sa.Column("at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("noted_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(["memory_id"], ["memories.id"], name="fk_uses_memory_id"),
        sa.PrimaryKeyConstraint("id", name="pk_uses"),
    )
    op.create_index("ix_uses_memory_id", "uses", ["memory_id"])
