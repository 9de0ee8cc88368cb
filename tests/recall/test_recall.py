import pytest

from librarian.library import BadInput, LibrarianError, Library, MemoryFilter, Settings
from librarian.text.terms import tokens

PORTS = [f"The API listens on port {port}." for port in (8080, 9090)]
FACTS = [
    "Invoices are rendered by the pdf-worker service.",
    "Call fetchUserProfile before showing the avatar.",
    "The team meets on Thursday mornings.",
    "Passwords are hashed with argon2id.",
]


def texts(library, query, **options):
    return [hit.memory.text for hit in library.recall(query, **options).hits]


def test_meaning_finds_what_keywords_miss_and_the_other_way_round(library, say):
    say(*FACTS, "Flag ZXQ-7741 hides the banner.")
    assert texts(library, "weekly standup schedule", mode="keyword") == []
    assert texts(library, "weekly standup schedule")[0] == FACTS[2]
    assert (
        texts(library, "7741")[0]
        == texts(library, "7741", mode="keyword")[0]
        == "Flag ZXQ-7741 hides the banner."
    )
    assert texts(library, "profile", mode="keyword") == [FACTS[1]]
    assert texts(library, "rendering an invoice", mode="keyword") == [FACTS[0]]


@pytest.mark.parametrize(
    ("query", "wanted"), [("超时", 0), ("接口的超时是多少", 0), ("デプロイの曜日", 1), ("金", 1)]
)
@pytest.mark.parametrize("mode", ["keyword", "hybrid"])
def test_chinese_and_japanese_queries_work(library, say, query, wanted, mode):
    stored = [
        "支付接口超时时间是30秒。",
        "金曜日にはデプロイしない。",
        "日志保存在对象存储里。",
        "テストは毎晩実行される。",
        *FACTS,
    ]
    say(*stored)
    assert texts(library, query, mode=mode)[0] == stored[wanted]


@pytest.mark.parametrize(
    "query", ['"', "a AND", "NEAR(x y)", "terms:*", "'; DROP TABLE memories; --", "^", "the"]
)
def test_a_query_is_never_syntax(library, say, query):
    say(*FACTS)
    assert set(texts(library, query, mode="keyword")) <= set(FACTS)


def test_it_searches_the_given_scope_and_global_alone(library, say):
    for scope in ("global", "project:a", "project:b"):
        say(f"The API of {scope} listens on a port.", scope=scope)

    def scopes(scope):
        return {hit.memory.scope for hit in library.recall("API port", scope=scope).hits}

    assert (scopes("global"), scopes("project:a"), len(scopes("*"))) == (
        {"global"},
        {"global", "project:a"},
        3,
    )


def test_the_later_memory_ranks_first_until_morning_and_then_alone(library, say):
    old, new = say(*PORTS)
    (proposal,) = library.dream().proposed
    for mode in ("hybrid", "keyword"):
        hits = library.recall("8080", mode=mode).hits
        assert [(hit.memory.id, hit.disputed_by) for hit in hits] == [(new, ()), (old, (new,))]
    assert texts(library, PORTS[0], limit=1) == [PORTS[1]]
    library.queue.accept(proposal.id)
    assert texts(library, PORTS[0]) == [PORTS[1]]
    library.history.rollback(proposal.id)
    library.queue.reject(proposal.id)
    first = library.recall("8080").hits[0]
    assert (first.memory.id, first.disputed_by) == (old, ())


def test_with_no_later_one_both_are_marked(library, say):
    first, second = say(*PORTS, dated=False)
    library.dream()
    assert {hit.memory.id: hit.disputed_by for hit in library.recall("8080").hits} == {
        first: (second,),
        second: (first,),
    }


def test_results_fit_the_budget_and_only_those_count_as_used(library, say):
    long, short = say("The API " + "really " * 60 + "listens on a port.", PORTS[0])
    found = library.recall("API really listens", budget=20)
    assert ([hit.memory.id for hit in found.hits], found.tokens) == ([short], tokens(PORTS[0]))
    assert found.tokens_cut == tokens(library.memories.get(long).text)
    assert [library.memories.get(id).use_count for id in (long, short)] == [0, 1]
    assert library.history.log()[0].action == "import"


def test_strength_decides_between_equals(library, say):
    say("Staging uses bucket alpha.", confidence=0.25)
    say("Staging uses bucket gamma.")
    assert texts(library, "staging bucket")[0] == "Staging uses bucket gamma."


def test_a_warm_library_follows_what_other_processes_do(library, say, clock):
    first, *_ = say(*FACTS)
    assert texts(library, "billing documents", mode="semantic")[0] == FACTS[0]
    backup, other = library.upkeep.backup(), Library(library.home, clock=clock)
    other.memories.edit(first, "Cats sleep in the office.")
    other.memories.add("Receipts and bills come out as PDFs.")
    assert texts(library, "billing documents", mode="semantic")[0] == "Receipts and bills come out as PDFs."
    assert texts(library, "pets", mode="semantic")[0] == "Cats sleep in the office."
    other.upkeep.restore(backup)
    other.memories.pin("m2", "m3")
    assert texts(library, "billing documents", mode="semantic")[0] == FACTS[0]


def test_without_its_model_recall_goes_by_keyword_and_says_so(library, say, tmp_path):
    say(*FACTS)
    bare = Library(library.home, settings=Settings(models={"embedder": str(tmp_path / "absent")}))
    found = bare.recall("invoices")
    assert ([hit.memory.text for hit in found.hits], len(found.warnings)) == ([FACTS[0]], 1)
    with pytest.raises(LibrarianError, match="cannot be loaded"):
        bare.recall("invoices", mode="semantic")


@pytest.mark.parametrize(
    "options", [{"query": " "}, {"query": "x" * 70_000}, {"limit": 10**6}, {"mode": "psychic"}]
)
def test_a_bad_question_is_refused(library, options):
    with pytest.raises(BadInput):
        library.recall(**{"query": "port"} | options)


def test_the_plain_reader_agrees_with_the_full_one(library, say, clock):
    say(FACTS[0], use_count=3, type="task")
    say(FACTS[0], FACTS[1], use_count=2, type="task", scope="global")
    say(FACTS[2], scope="project:a", confidence=0.5, tags=("a",), heading="Team")
    library.dream()
    for day in range(6):
        clock.advance(days=1)
        library.memories.note_use(f"m{3 + day % 2 * (day < 3)}")
    full = {int(memory.id[1:]): memory for memory in library.memories.find(MemoryFilter())}
    with library._context.database.plain(library._context.policy, clock.now) as reader:
        plain = reader.memories(range(1, 9))
    names = (
        "text",
        "scope",
        "type",
        "tags",
        "created_at",
        "heading",
        "source",
        "use_count",
        "idle_days",
        "strength",
    )
    assert len({memory.strength for memory in full.values()}) == 3
    assert {n: [getattr(m, name) for name in names] for n, m in plain.items()} == {
        n: [getattr(m, name) for name in names] for n, m in full.items()
    }


@pytest.mark.slow
def test_the_reranker_prefers_the_answer_to_the_echo(library, say):
    echo, answer = say("A long backup kept the disk busy.", "Backups are retained for 35 days.")
    query = "How long are backups kept?"
    assert library.recall(query).hits[0].memory.id == echo
    first, second = library.recall(query, rerank=True).hits
    assert (first.memory.id, 0 < second.score < first.score <= 1) == (answer, True)


def test_the_command_searches_the_current_project(cli, tmp_path, monkeypatch):
    (tmp_path / "shop/.git").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "shop")
    cli("add", PORTS[0], "--scope", "project:shop")
    (hit,) = cli("recall", "port", "--json").json
    assert (
        hit.items()
        >= {"id": "m1", "text": PORTS[0], "state": "active", "disputed": False, "score": 1}.items()
    )
    assert "--all-scopes" in cli("recall", "port", "--scope", "project:blog").out
