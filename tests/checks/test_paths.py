import json

import pytest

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
    "Tests are `src/**/*.test.ts`.",
    "The modules are `src/{app,tax}.py`.",
    "Run `make deploy`.",
    "Run `CI=1 make -j 4 test lint`.",
    "Run make lint before pushing.",
    "Run `npm run lint`.",
    "Run `pnpm --filter web storybook`.",
    "Run `yarn test:e2e`.",
    "```\nmake deploy\n```",
]
SOUND = [
    "The entry is `src/app.py`, under `src/`, imported as `src/app`.",
    "The page is `pages/index.ts`, or `index.ts`.",
    "Call `GET /api/users`, `/v1/items.json` or `api/v1/users`.",
    "See https://example.com/docs/guide.md and `github.com/acme/shop/x.go`.",
    "Tests are `*.test.ts`, `src/<name>.py`, `src/foo.py` or `$HOME/a.py`.",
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
    "<!-- `src/settings.py` -->",
]


@pytest.fixture
def judge(project):
    """A repository with a past. Gives what is surely dead in a text."""
    gone = {"src/sessions.py": "x", "src/handlers/a.py": "x"}
    old_package = json.dumps({"scripts": {"storybook": "x"}}, indent=2)
    project.commit(gone | {"Makefile": "lint:\n\tlint", "web/package.json": old_package})
    (project.root / "linked").symlink_to("../elsewhere")
    project.commit(
        dict.fromkeys(gone)
        | {"src/app.py": "app", "web/pages/index.ts": "page", ".gitignore": "local.yaml"}
        | {
            "Makefile": "V := 1\ntest check: src\n\ttest\ndocs-%:\n\tdocs",
            "more.mk": "extra:",
            "web/Makefile": "serve:",
        }
        | {"package.json": json.dumps({"scripts": {"build": "x"}, "devDependencies": {"vitest": "1"}})}
        | {"web/package.json": json.dumps({"scripts": {"bundle": "y"}}, indent=2)}
    )

    def dead(text):
        project.write({"CLAUDE.md": text})
        return [flaw.why for flaw in project.flaws()]

    return dead


def test_each_dead_name_is_found_once(judge):
    assert [text for text in DEAD if len(judge(text)) != 1] == []


def test_what_exists_or_is_no_claim_passes(judge):
    assert {text: why for text in SOUND if (why := judge(text))} == {}


def test_a_makefile_that_computes_its_targets_is_judged_by_its_history(judge, project):
    project.write({"more.mk": "JOBS = pack\n$(JOBS):\ninclude $(SDK)/rules.mk"})
    commit = project.git("rev-parse", "--short=7", "HEAD")
    assert judge("Run `make pack`, `make deploy` and `make lint`.") == [
        f"the target `lint` was removed in {commit}"
    ]


def test_only_inside_a_repository_and_before_the_deletion_is_committed(library, project, tmp_path):
    notes = "Rules are written\nin `rules.py` and `src/more.py`."
    (tmp_path / "CLAUDE.md").write_text(notes)
    assert library.check([tmp_path / "CLAUDE.md"]).findings == ()
    project.commit({"CLAUDE.md": notes, "rules.py": "x", "src/more.py": "y"})
    project.write({"rules.py": None})
    (finding,) = library.check([project.root]).findings
    assert (finding.kind, finding.where) == ("dead_reference", f"{project.root}/CLAUDE.md:2")
    assert finding.evidence[0].detail == "`rules.py` was deleted in a change that is not committed yet"


def test_the_proof_follows_renames_and_names_the_commit(project, clock):
    project.commit(
        {"CLAUDE.md": "- Seed with `./bin/seed.sh`, then `./bin/seed.sh -v`.", "bin/seed.sh": "seed"}
    )
    first = project.commit({"bin/seed.sh": None, "tools/seed.sh": "seed"})
    project.commit({"tools/seed.sh": None, "scripts/seed.sh": "seed"})
    (flaw,) = project.flaws()
    assert flaw.proof(clock()) == f"`bin/seed.sh` was renamed to `scripts/seed.sh` in {first}, 334 days ago"
    assert flaw.fix == "- Seed with `./scripts/seed.sh`, then `./scripts/seed.sh -v`."


def test_a_folder_that_moved_is_one_group(project):
    files = {"lib/a.py": "first", "lib/b.py": "second"}
    project.commit(
        files | {"CLAUDE.md": "- See `lib/a.py`.\n- See [lib/b.py](lib/b.py).\n- All is in `lib/`."}
    )
    project.commit(dict.fromkeys(files) | {"core/a.py": "first", "core/b.py": "second"})
    assert [(flaw.fix, flaw.group) for flaw in project.flaws()] == [
        ("- See `core/a.py`.", "lib → core"),
        ("- See [core/b.py](core/b.py).", "lib → core"),
        ("- All is in `core/`.", "lib → core"),
    ]


def test_paths_are_read_from_what_they_stand_under(project):
    kept = {f"api/src/{name}.py": name for name in ("app", "db", "auth")} | {"web/tax.py": "a namesake"}
    project.expect(
        kept | {"api/src/tax.py": "tax", "api/src/cart.py": "cart", "deploy": "ship", "api/jobs/a.sql": "a"},
        {"api/src/tax.py": None, "api/money/tax.py": "tax", "api/src/cart.py": None, "deploy": None}
        | {
            "api/jobs/a.sql": None,
            "api/jobs/daily/a.sql": "a",
            "one/two/mail.py": "1",
            "one/six/mail.py": "2",
        },
        {
            "## API (`api/src/`)\n\n- Rates are in `tax.py`.": ("tax.py", "api/money/tax.py"),
            "- **api/src/**\n  - `cart.py` holds the basket": ("cart.py", None),
            "Ship with `./deploy --now`.": ("./deploy", None),
            "```sh\nls api/jobs/*.sql\n```": ("api/jobs/*.sql", "api/jobs/*/*.sql"),
            "```sh\ncd api && python src/gone.py\n```": ("src/gone.py", None),
            "See [the app](mdc:src/app.py).": ("src/app.py", "api/src/app.py"),
            "Mail goes through `one/mail.py`.": ("one/mail.py", None),
            "The login is in `api/auth.py`.": ("api/auth.py", "api/src/auth.py"),
        },
        [
            "See [the app](mdc:api/src/app.py).",
            "## Planned\n\n- `api/src/refunds.py` handles refunds",
            "### 2026-01-04\n\n- `api/src/cart.py` holds the basket",
            "- Fixed the rounding in `api/src/cart.py`",
            "- [x] Round in `api/src/cart.py`",
            "`api/src/cart.py` was folded into `api/src/app.py`.",
            "In the sibling repository, handlers are in `api/src/pay.py`.",
            "First find a tag that still contains `api/src/pay.py`.",
            "<!-- BEGIN GENERATED -->\n\nSee `api/src/cart.py`.\n\n<!-- END GENERATED -->",
            "```sh\n# Bad\npython api/src/cart.py\n```",
            "```sh\ncd ~/other && python src/gone.py\n```",
        ],
    )


def test_an_ignored_path_is_dead_only_if_it_cannot_be_on_the_disk(project):
    project.expect(
        {"conf/app.json": "{}", "tools/try_load.py": "load", "tools/keep.py": "keep"},
        {"conf/app.json": None, "tools/try_load.py": None, ".gitignore": "conf/\ntry_*"},
        {
            "Load with `tools/try_load.py`.": ("tools/try_load.py", None),
            "Then `git add conf/app.json`.": ("conf/app.json", None),
        },
        ["Settings are in `conf/app.json`."],
    )


def test_a_drawn_tree_is_held_to_the_repository_only_if_it_is_of_it(project):
    top = "```\nshop/\n├── src/\n│   ├── app.py\n│   ├── db.py\n{}\n└── README.md\n```"
    project.expect(
        {
            "src/app.py": "app",
            "src/db.py": "db",
            "src/tax.py": "tax",
            "README.md": "#",
            ".gitignore": "cache/",
        },
        {"src/tax.py": None, "src/vat.py": "tax"},
        {
            top.format("│   └── tax.py   # rates"): ("tax.py", "vat.py"),
            top.format("│   └── jobs/"): ("jobs/", None),
            "```\nsrc/\n  app.py\n  db.py\n  mail.py\n```": ("mail.py", None),
        },
        [
            top.format("│   └── cache/"),
            top.format("│   └── ..."),
            top.format("│   └── schema.py  # generated"),
            "```\nplugin/\n├── hooks/\n│   └── start.sh\n├── plugin.json\n└── README.md\n```",
        ],
    )


def test_an_import_starts_at_its_own_file(project):
    project.commit(
        {".claude/CLAUDE.md": "@docs/style.md\n\n@../docs/style.md, by @acme/web", "docs/style.md": "x"}
    )
    assert [flaw.fix for flaw in project.flaws(".claude/CLAUDE.md")] == ["@../docs/style.md"]


def test_a_line_number_follows_its_code(project):
    code = "\n".join(f"def step_{n}(order):\n    return order + {n}" for n in range(3))
    project.expect(
        {"app.py": code, "same.py": code},
        {"app.py": "\n" * 100 + code, "same.py": "\n" * 3 + code},
        {
            "Rounding is at `app.py:3-4`.": ("3-4", "103-104"),
            "See `step_2()` in app.py:1.": ("1", "105"),
            "See line 900 of `same.py`.": ("900", None),
        },
        ["Rounding is at `same.py:3-4`.", "Run `pytest app.py:3`."],
    )
