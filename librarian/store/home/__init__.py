"""The private files beside the database."""
