"""A released import path."""

from librarian.services.maintenance.doctor import Check as Check
