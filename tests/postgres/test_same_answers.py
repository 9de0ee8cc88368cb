"""One store's answers on both databases."""

import pytest

from librarian.library import MemoryFilter, Record

TEXTS = [
    "Run the migrations before deploying.",
    "Never deploy on Fridays.",
    "Do not edit src/generated/client.ts by hand.",
    "getUserName returns the display name.",
    "The café in Zürich hosts the ÉQUIPE meetups.",
    "数据库备份每天凌晨运行。",
    "Развёртывание идёт через Helm.",
    "We write C++, and no C#.",
    "'); DROP TABLE memories; -- is an odd name & so is !x:* | y",
    "JWTs and PDFs are kept as they are.",
    "Half off is 50%, for snake_case names.",
    "The API's logs are in " + "x" * 3000,
]


@pytest.fixture
def both(library, on_file):
    records = [Record(text=text, tags=("Équipe",) * (n == 4)) for n, text in enumerate(TEXTS)]
    for each in (library, on_file):
        each.import_records(records, source="notes/" + "".join(f"{n * n:x}" for n in range(800)))
    return library, on_file


def test_keywords_find_and_rank_alike(both):
    queries = [
        "deploys",
        "migration deployed",
        "not",
        "before",
        "client.ts",
        "generated",
        "user name",
        "cafe zurich",
        "JWT",
        "pdf",
    ]
    queries += ["备份", "РАЗВЁРТЫВАНИЕ", "c++", "'); DROP TABLE", "!x:* | y", "50%", "api’s", "x" * 3000]
    for query in queries:
        there, here = (
            [hit.memory.id for hit in each.recall(query, mode="keyword", use=False).hits] for each in both
        )
        assert there == here != [], query


def test_pgvector_gives_what_the_local_product_does(both, on_server):
    both[0].dream()
    for each in both:
        each.memories.add("Releases go out on Tuesdays.")  # which has no vector yet
    for query in ("when may we ship a release?", "where is the team meeting?"):
        here = both[1].recall(query, use=False).hits
        warm = on_server()
        for _ in range(5):  # the first go to the server, and the later ones to a matrix
            there = warm.recall(query, use=False).hits
            assert [hit.memory.id for hit in there] == [hit.memory.id for hit in here] != []
            assert [hit.similarity for hit in there] == pytest.approx(
                [hit.similarity for hit in here], abs=1e-5
            )


@pytest.mark.parametrize(
    "where", [{"text": "équipe"}, {"text": "РАЗВЁРТ"}, {"text": "50%"}, {"text": "e_c"}, {"tag": "Équipe"}]
)
def test_filters_match_alike(both, where):
    there, here = ([memory.id for memory in each.memories.find(MemoryFilter(**where))] for each in both)
    assert (there, len(here)) == (here, 1)


@pytest.mark.slow
def test_real_histories_give_the_same_night(shared_data, on_file, library):
    stores = sorted(path for path in (shared_data / "history").glob("*.jsonl") if ".gold" not in path.name)
    nights = []
    for each in (on_file, library):
        for store in stores[::2]:
            each.import_files([store], scope=f"project:{store.stem}")
        night = each.dream()
        queue = [(p.id, p.action, p.score, p.members, p.keep, p.evidence) for p in each.queue.pending()]
        nights.append(([change.memories for change in night.applied], queue))
    assert nights[0] == nights[1] and len(queue) > 50
