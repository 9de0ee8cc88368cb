"""What recall and the hooks read. Hooks use this without SQLAlchemy."""
