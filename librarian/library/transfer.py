"""A released import path."""

from librarian.services.memories.transfer import ImportReport as ImportReport
