"""Finds the memories that answer a query. It reads through a `Catalogue`, and writes nothing."""
