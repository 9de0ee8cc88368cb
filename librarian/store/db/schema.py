"""Which format a database is in, and the way to the current one."""

from sqlalchemy import JSON, Connection, MetaData, Table, inspect

from librarian.domain.errors import StoreError
from librarian.store import migrations
from librarian.store.search import keywords
from librarian.store.sql import is_postgres
from librarian.text.strings import one_line

FORMATS, MIGRATIONS = migrations.FORMATS, migrations.FOLDER
VERSION_TABLE = "alembic_version"


def check_format(connection: Connection, name: str) -> str | None:
    """The database's format, or None if it is empty. Refuses a stranger's database and a newer release's."""
    tables = set(inspect(connection).get_table_names(connection.dialect.default_schema_name))
    if not tables:
        return None
    if not {VERSION_TABLE, "changes", "memories"} <= tables:
        raise StoreError(
            f"{name} is not a librarian database. It was left as it is.",
            hint="give it a database or a schema of its own"
            if is_postgres(connection)
            else "`librarian import` reads other tools' databases",
        )
    found = str(connection.exec_driver_sql(f"SELECT version_num FROM {VERSION_TABLE}").scalar())
    if found not in FORMATS:
        raise StoreError(
            f"{name} was written by a newer release (format {one_line(found, 40)}; this one reads up to "
            f"{FORMATS[-1]}). It was left as it is.",
            hint="upgrade dreaming-librarian",
        )
    return found


def migrate(connection: Connection, to: str | None = None) -> None:
    """Bring the database to a format, by default the current one, inside the caller's transaction."""
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    command.upgrade(config, to or FORMATS[-1])


def stored_tables(connection: Connection) -> list[Table]:
    """As the database has them, whatever its format, parents first. They serve on either database."""
    found = MetaData()
    found.reflect(connection, only=lambda name, _: not name.startswith((VERSION_TABLE, keywords.TABLE)))
    for table in found.sorted_tables:
        for column in table.columns:
            is_json = isinstance(column.type, JSON)
            column.type = JSON(none_as_null=bool(column.nullable)) if is_json else column.type.as_generic()
    return found.sorted_tables
