"""A released import path."""

from librarian.services.insight.status import Status as Status
