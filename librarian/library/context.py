"""A released import path."""

from librarian.services.context import Outcome as Outcome
