"""A released import path."""

from librarian.services.insight.health import Health as Health
