"""A released import path."""

from librarian.services.timeline import Difference as Difference
from librarian.services.timeline import Story as Story
