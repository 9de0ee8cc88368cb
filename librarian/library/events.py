"""A released import path."""

from librarian.services.insight.events import Cursor as Cursor
from librarian.services.insight.events import Event as Event
