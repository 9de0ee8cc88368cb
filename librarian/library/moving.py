"""A released import path."""

from librarian.services.maintenance.migrate import MigrateReport as MigrateReport
