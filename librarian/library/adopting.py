"""A released import path."""

from librarian.services.tracking.init import FoundFile as FoundFile
