"""The event stream, and the cursor behind it."""

import io
import json
from datetime import timedelta
from itertools import islice
from types import SimpleNamespace

from starlette.datastructures import State

from librarian.discovery import spool
from librarian.library import Cursor
from librarian.web.routes import upkeep

CALL = {"tool_name": "Bash", "tool_input": {"command": "make test"}}


def test_the_stream_shows_what_another_process_does_and_goes_on_from_an_id(api, beside, scope):
    with api.events() as events:
        first = beside.memories.add("One.", scope=scope)
        kind, change, place = next(events)
    assert (kind, change["actor"], change["memories"]) == ("change", "someone else", [first.id])
    missed = beside.memories.add("Two.", scope=scope)
    beside.agent.observe([CALL], cwd="/shop", conversation="s")
    with api.events(after=place) as events:
        (_, change, _), (kind, seen, _) = islice(events, 2)
    assert change["memories"] == [missed.id]
    assert (kind, seen["input"], seen["cwd"]) == ("observation", "make test", "/shop")
    assert api.operator.get("/api/events", headers={"Last-Event-ID": "17"}).status_code == 422


def test_a_revoked_token_loses_its_stream_and_every_route(api, beside):
    client = api.client(beside.tokens.issue("operator:leaver"))
    with api.events(client=client) as events:
        beside.tokens.revoke("operator:leaver")
        assert list(events) == []
    assert client.get("/api/whoami").status_code == 401


def drained(library, cursor):
    """Each time from the last event's id, as a listener that is cut off after every event would."""
    found = []
    while events := library.events.after(cursor)[0]:
        found.append(events[0])
        cursor = Cursor.parse(str(events[0].cursor))
    return found


def test_resuming_after_any_event_misses_none_and_repeats_none(library, say, clock, home):
    start = library.events.now()
    first, _ = say("Tabs.", "Tabs")
    library.agent.observe([CALL], cwd="/shop", conversation="s")
    with next((home / "spool").iterdir()).open("a") as file:
        file.write('{"torn')
    library.agent.observe([CALL], cwd="/shop", conversation="s")
    library.dream()
    clock.advance(days=1)
    library.agent.observe([CALL], cwd="/shop", conversation="s")
    uid = exported_uids(library)[0]
    spool.append(str(home), spool.USED, clock.now + timedelta(1), {"memories": [uid, "unknown"]})
    events = drained(library, start)
    assert [event.kind for event in events] == ["change", "change", "dream", *["observation"] * 3, "served"]
    assert events[-1].value.memories == (first,)
    assert events[-1].cursor == library.events.now()


def exported_uids(library):
    library.export(stream := io.StringIO())
    return [json.loads(line)["librarian_uid"] for line in stream.getvalue().splitlines()]


def test_a_dream_is_told_of_as_it_starts_and_after_its_changes(library, say):
    say("Tabs.", "Tabs", "Lunch is at noon.")
    start, during = library.events.now(), []
    library.dream(progress=lambda *_: during.append(library.events.after(start)))
    (started,), cursor = during[0]
    merge, ended = drained(library, cursor)
    assert (started.value.state, merge.value.action, ended.value.state) == ("running", "merge", "done")


def test_a_listener_that_is_ahead_of_a_restored_store_goes_on(library):
    backup = library.upkeep.backup()
    library.memories.add("Lost.")
    library.memories.add("Lost too.")
    ahead = library.events.now()
    library.upkeep.restore(backup)
    events, cursor = library.events.after(ahead)
    library.memories.add("New.")
    assert (events, [event.value.id for event in drained(library, cursor)]) == ([], ["c1"])


def test_no_change_or_dream_is_missed_when_a_restored_store_overtakes_the_listener(library, clock):
    library.memories.add("Kept.")
    backup = library.upkeep.backup()
    clock.advance(hours=1)
    library.memories.add("Lost.")
    library.dream()
    cursor = Cursor.parse(str(library.events.now()))
    assert library.events.rewound(cursor) is None
    clock.advance(hours=1)
    library.upkeep.restore(backup)
    library.memories.add("Tea is at four.")
    library.memories.add("Tags are signed.")
    library.dream()
    assert library.events.rewound(cursor)
    assert [event.value.id for event in drained(library, cursor)] == ["c2", "c3", "d1"]


def test_an_id_from_an_earlier_release_still_resumes(library):
    library.memories.add("Seen.")
    library.dream()
    library.memories.add("Missed.")
    (event,) = drained(library, Cursor.parse("c1_d1_.0_.0"))
    assert (event.value.id, event.cursor) == ("c2", library.events.now())


def test_a_measurement_of_health_reports_its_stages_and_then_none(library):
    request, seen = SimpleNamespace(app=SimpleNamespace(state=State())), []

    def health(progress):
        def watch(*step):
            progress(*step)
            seen.append(request.app.state.measuring.stage)

        return library.health(progress=watch)

    library.memories.add("Lunch is at noon.")
    upkeep.measure_health(request, SimpleNamespace(health=health))
    assert (seen[0], seen[-1], request.app.state.measuring.stage) == ("reading the store", "scoring", None)
