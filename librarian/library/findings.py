"""A released import path."""

from librarian.services.check.report import CheckReport as CheckReport
from librarian.services.check.report import Finding as Finding
