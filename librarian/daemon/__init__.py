"""Dreaming every night: the daemon, and the service files that start it."""

from librarian.daemon.child import dream_now
from librarian.daemon.nightly import dreaming_nightly, run_daemon
from librarian.daemon.presence import daemon_running
from librarian.daemon.schedules import (
    default_schedule,
    install_schedule,
    installed_schedules,
    remove_schedule,
)
from librarian.daemon.signals import on_ending
from librarian.daemon.units import ScheduleKind, schedule_text

__all__ = [
    "ScheduleKind",
    "daemon_running",
    "default_schedule",
    "dream_now",
    "dreaming_nightly",
    "install_schedule",
    "installed_schedules",
    "on_ending",
    "remove_schedule",
    "run_daemon",
    "schedule_text",
]
