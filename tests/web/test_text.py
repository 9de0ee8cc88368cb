"""HTML, SQL and formulas that come in over REST stay text, in a recall, a terminal and a CSV too."""

import csv

import httpx

from librarian.library import Library
from librarian.web.app import build_app

HTML = "<script>alert(1)</script><img src=x onerror=alert(1)> [bold red]loud[/] &amp;"
SQL = "Robert'); DROP TABLE memories; -- %s :name 100% _ \\"
FORMULA = '=HYPERLINK("x", A1) + cmd|calc'
CONTROLS = "line\n\nevent: change\r\ndata: {}\x1b[31m\u202e\u2028 😀 NEAR(a b) & !c"
TEXTS = (HTML, SQL, FORMULA, CONTROLS)


async def test_text_stays_text(each_database, home, cli, tmp_path):
    with Library(home) as library:
        library.memories.add("A bystander.")
        async with httpx.AsyncClient(
            transport=httpx.ASGITransport(build_app(library)),
            base_url="http://localhost/api",
            headers={"Authorization": f"Bearer {library.tokens.issue('agent')}"},
        ) as client:
            ids = {text: await round_trip(client, text) for text in TEXTS}
        assert library.upkeep.verify() == []

    for text, id in ids.items():
        for command in (["show", id], ["list"], ["recall", text, "--keyword"]):
            shown = cli(*command).out
            assert (r"\x1b[31m\u202e" if text == CONTROLS else text) in shown, command
            assert not {"\x1b", "\u202e"} & set(shown)
        assert cli("show", id, "--json").json["text"] == text

    assert cli("export", tmp_path / "all.csv").code == 0
    with (tmp_path / "all.csv").open(encoding="utf-8-sig", newline="") as stream:
        rows = list(csv.DictReader(stream))
    assert [row["text"] for row in rows] == ["A bystander.", HTML, SQL, f"'{FORMULA}", CONTROLS]
    assert not [cell for row in rows for cell in row.values() if cell.startswith(("=", "+", "-", "@"))]


async def round_trip(client, text):
    made = await client.post("/memories", json={"text": text, "tags": [text], "source": text})
    answers = [
        *[await client.get("/memories", params={field: text}) for field in ("text", "tag", "source")],
        await client.get("/search", params={"query": text, "mode": "keyword", "limit": 1}),
        await client.post("/recall", json={"query": text, "limit": 1}),
    ]
    assert [[memory["text"] for memory in answer.json()["items"]] for answer in answers] == [[text]] * 5
    quoted = await client.get("/memories", params={"scope": text})
    assert quoted.status_code == 422
    for answer in (made, quoted, *answers):
        assert answer.headers["content-type"] == "application/json"
        assert answer.headers["x-content-type-options"] == "nosniff"
        assert answer.text.isascii() and answer.text.isprintable()
    return made.json()["id"]
