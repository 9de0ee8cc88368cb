import json

import pytest

from librarian.sources.agent_files.document import Document
from librarian.sources.agent_files.kinds import describe
from librarian.sources.agent_files.references import dead_references
from librarian.sources.agent_files.repository import Repository

DEAD = [
    "Settings are in `src/settings.py`.",
    "See `src/settings.py:12` for the settings.",
    "The settings are in src/settings.py.",
    "Never edit `src/settings.py` by hand.",
    "Sessions are in `sessions.py`.",
    "Handlers are in `handlers/`.",
    "Run `./scripts/release.sh --now` to ship.",
    "Read [the guide](docs/guide.md#top).",
    "@docs/guide.md",
    "Run `make deploy`.",
    "Run `CI=1 make -j 4 test lint`.",
    "Run make lint before pushing.",
    "Run `npm run lint`.",
    "Run `pnpm --filter web storybook`.",
    "Run `yarn test:e2e`.",
]
SOUND = [
    "The entry is `src/app.py`, under `src/`, imported as `src/app`.",
    "The page is `pages/index.ts`, or `index.ts`.",
    "Call `GET /api/users`, `/v1/items.json` or `api/v1/users`.",
    "See https://example.com/docs/guide.md and `github.com/acme/shop/x.go`.",
    "Tests are `src/**/*.test.ts`, `src/<name>.py`, `src/{a,b}.py`, `src/foo.py` or `$HOME/a.py`.",
    "Secrets are in `config/local.yaml` and `~/.config/shop/a.toml`.",
    "The bundle is `dist/app.js`.",
    "Never create `src/utils.py`.",
    "`src/settings.py` was removed.",
    "Use `src/app.py`, not `src/settings.py`.",
    "Name a module for its job, e.g. `src/billing.py`.",
    "The job writes `docs/report.md`.",
    "Use `application/json`, `origin/main`, `@acme/web`, and/or Node.js/Deno.",
    "The library's notes are in `linked/notes.md`.",
    "Run `make test`, `make docs-html`, `make -C web serve`, `cd web && make serve` or `make extra V=1`.",
    "Run make to build it.",
    "Always make sure that it works.",
    "Run `cd ../other && make deploy`.",
    "Run `npm run build`, `npm install`, `pnpm add zod`, `bun test`, `pnpm tsc` or `yarn vitest`.",
    "Run `npm run bundle -w web`, `yarn workspace web bundle` or `bun run src/app.py`.",
    "```\nmake deploy\ncat `src/settings.py`\n```",
    "<!-- `src/settings.py` -->",
]


@pytest.fixture
def judge(shop, write, commit):
    """A repository with a past. Gives what is surely dead in a text."""
    gone = [write(shop / name, "x") for name in ("src/sessions.py", "src/handlers/a.py")]
    write(shop / "Makefile", "lint:", "\tlint")
    write(shop / "web/package.json", json.dumps({"scripts": {"storybook": "x"}}, indent=2))
    commit(shop)
    for path in gone:
        path.unlink()
    (shop / "src/handlers").rmdir()
    for name in ("src/app.py", "web/pages/index.ts"):
        write(shop / name, "x")
    write(shop / "Makefile", "V := 1", "test check: src", "\ttest", "docs-%:", "\tdocs")
    write(shop / "more.mk", "extra:")
    write(shop / "web/Makefile", "serve:")
    write(shop / "package.json", json.dumps({"scripts": {"build": "x"}, "devDependencies": {"vitest": "1"}}))
    write(shop / "web/package.json", json.dumps({"scripts": {"bundle": "x"}}, indent=2))
    write(shop / ".gitignore", "local.yaml")
    (shop / "linked").symlink_to("../elsewhere")
    commit(shop)
    repository, path = Repository(shop), shop / "CLAUDE.md"

    def dead(text):
        flaws = dead_references(describe(path), Document(path, text.encode()), repository)
        return [flaw.why for flaw in flaws if flaw.sure]

    return dead


def test_each_dead_name_is_found_once(judge):
    assert [text for text in DEAD if len(judge(text)) != 1] == []


def test_what_exists_or_is_no_claim_passes(judge):
    assert {text: why for text in SOUND if (why := judge(text))} == {}


def test_a_makefile_that_computes_its_targets_is_judged_by_its_history(judge, shop, write):
    write(shop / "more.mk", "JOBS = pack", "$(JOBS):", "include $(SDK)/rules.mk")
    assert judge("Run `make pack`, `make deploy` and `make lint`.") == [
        "no makefile has the target lint any longer"
    ]


def test_only_inside_a_repository_and_before_the_deletion_is_committed(library, shop, write, commit):
    path = write(shop / "CLAUDE.md", "Rules are written", "in `rules.py` and `src/more.py`.")
    assert library.check([path]).findings == ()
    rules, _ = write(shop / "rules.py", "x"), write(shop / "src/more.py", "x")
    commit(shop)
    rules.unlink()
    (finding,) = library.check([path]).findings
    assert (finding.kind, finding.where) == ("dead_reference", f"{path}:2")
    assert finding.evidence[0].detail == "the repository no longer has rules.py"
