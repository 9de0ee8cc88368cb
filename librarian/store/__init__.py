"""The database: its tables, its queries, and the one writer."""
