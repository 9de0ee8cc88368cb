"""The one line a day that a session's start shows to the person, and not to the model."""

from datetime import timedelta
from pathlib import Path

from librarian.agents.hooks.call import Call
from librarian.services.night import news
from librarian.store.search import hook_queries
from librarian.store.search.plain_connection import Sql

_STILL_NEWS = timedelta(days=7)


def morning_line(call: Call, connection: Sql | None) -> str:
    """Of the nights since the person was last told. Without a connection, only a noted failure is known."""
    if not call.settings("notify")[news.HOOK]:
        return ""
    home, since = Path(call.home), call.now - _STILL_NEWS
    if (told := news.last_told(home, news.HOOK)) and since < told <= call.now:
        since = told
    failed_at = news.last_failure(home)
    if failed_at and failed_at > since:
        has_dreamt_since = connection and hook_queries.nights(connection, failed_at).ended
        if not has_dreamt_since:
            return news.FAILURE
    if connection is None:
        return ""
    if (nights := hook_queries.nights(connection, since)).failed:
        return news.FAILURE
    waiting = hook_queries.waiting(connection, call.now) if nights.proposed else 0
    return news.summary(waiting=waiting, applied=nights.applied)


def is_first_today(call: Call) -> bool:
    """Asked just before the line is printed, so that a hook that runs out of time does not use it up."""
    return news.take_turn(Path(call.home), news.HOOK, call.now)
