"""Alembic's entry point. `schema.migrate` passes the connection, already in a transaction."""

from alembic import context

connection = context.config.attributes["connection"]
# By name, or on PostgreSQL another store's version, further along the search path, would be taken for ours.
own = connection.dialect.default_schema_name if connection.dialect.name == "postgresql" else None
context.configure(connection=connection, transactional_ddl=True, version_table_schema=own)
context.run_migrations()
