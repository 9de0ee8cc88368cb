"""32 clients write and recall while a dream runs. `pytest -s` shows the figures."""

import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import count, islice
from threading import Event

import pytest

from librarian.library import Library, MemoryFilter
from replay.bench.synthetic import synthetic_records

CLIENTS = 32
STORED = 3000
SCOPE = "project:monorepo"  # where the dream has most to do


@pytest.mark.slow
def test_no_request_fails_and_no_write_is_lost(each_database, start_server, home):
    library = Library(home)
    records = list(islice(synthetic_records(), STORED))
    library.import_records(records, source="a team")
    server, enough, seconds = start_server(), Event(), []

    def call(client, path, **body):
        started = time.monotonic()
        answer = client.post(path, json=body)
        seconds.append(time.monotonic() - started)
        assert answer.is_success, answer.text
        return answer.json()

    def work(who):
        client, written, uses = server.client(server.agent_token), {}, 0
        for turn in count():
            text = f"Ticket T{who}x{turn} is about this: {records[(who * 89 + turn) % STORED].text}"
            written[id := call(client, "/api/memories", text=text, scope=SCOPE, tags=["crowd"])["id"]] = text
            hits = call(client, "/api/recall", query=text, scope=SCOPE)["items"]
            assert id in [hit["id"] for hit in hits]
            uses += len(hits)
            if enough.is_set():
                break
        return written, uses

    def counted_uses():
        """A survivor's count takes in those of its merged copies."""
        return sum(m.use_count for m in library.memories.find(MemoryFilter(state=None)) if not m.merged)

    uses_before, started = counted_uses(), time.monotonic()
    with ThreadPoolExecutor(CLIENTS) as pool:
        working = [pool.submit(work, who) for who in range(CLIENTS)]
        try:
            dream = server.operator.post("/api/dreams", json={"wait": True}, timeout=900).json()
        finally:
            enough.set()
        results = [each.result() for each in working]
    elapsed = time.monotonic() - started

    assert (dream["state"], dream["applied"] > 0, dream["proposed"] > 0) == ("done", True, True), dream
    written = [pair for texts, _ in results for pair in texts.items()]
    stored = library.memories.find(MemoryFilter(state=None, tag="crowd"))
    assert sorted((memory.id, memory.text) for memory in stored) == sorted(written)
    assert counted_uses() - uses_before >= sum(uses for _, uses in results)
    (record,) = library.history.dreams()
    during = [memory for memory in stored if record.started_at < memory.recorded_at < record.finished_at]
    assert len(during) >= CLIENTS
    assert library.upkeep.verify() == []
    assert "Traceback" not in server.log.read_text()
    cuts = statistics.quantiles(seconds, n=100)
    print(
        f"\n{each_database}: {len(seconds)} requests in {elapsed:.0f} s, "
        f"{len(during)} writes during the dream; "
        f"median {cuts[49]:.2f} s, 99th centile {cuts[98]:.2f} s, longest {max(seconds):.2f} s"
    )
