"""The manual names everything that there is, and nothing that there is not."""

import re
from pathlib import Path

import typer

from librarian.cli.app import build_app
from librarian.settings import Settings

ROOT = Path(__file__).parents[1]
PAGES = {path: path.read_text() for path in [ROOT / "README.md", *(ROOT / "docs").rglob("*.md")]}


def commands(group=None, above=()):
    for name, command in (group or typer.main.get_command(build_app())).commands.items():
        yield from (
            commands(command, (*above, name)) if hasattr(command, "commands") else [((*above, name), command)]
        )


def test_every_command_is_documented():
    manual = "\n".join(PAGES.values())
    names = [" ".join(words) for words, _ in commands()]
    assert [name for name in names if not re.search(rf"(`|librarian ){name}\b", manual)] == []


def test_every_command_and_flag_that_the_manual_shows_exists():
    known = {
        " ".join(words): {flag for p in command.params for flag in p.opts} for words, command in commands()
    }
    groups = {name.split()[0] for name in known}
    shown = [
        line.split()
        for text in PAGES.values()
        for code in re.findall(r"```(?:sh|console).*?```|`[^`\n]+`", text, re.DOTALL)
        for line in re.findall(r"(?:^|`|\$ )librarian ([a-z][^`#|\n]*)", code, re.MULTILINE)
    ]
    assert len(shown) > 50
    for words in shown:
        assert words[0] in groups, words
        flags = known.get(" ".join(words[:2]), known.get(words[0], set())) | {"--help", "--debug"}
        assert {flag for word in words for flag in re.findall(r"^\[?(--[a-z-]+)", word)} <= flags, words


def test_every_setting_is_documented():
    sections = Settings.defaults().model_dump(exclude={"database_url"})
    names = {f"{section}.{name}" for section, values in sections.items() for name in values}
    assert "`database_url`" in PAGES[ROOT / "docs/reference/settings.md"]
    assert (
        set(re.findall(r"`([a-z_]+\.[a-z_]+)`", PAGES[ROOT / "docs/reference/settings.md"])) - {"config.toml"}
        == names
    )


def test_every_link_leads_somewhere_and_the_readme_leads_to_every_page():
    for page, text in PAGES.items():
        for target, anchor in re.findall(
            r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", re.sub(r"`[^`\n]*`", "", text)
        ):
            path = (page.parent / target).resolve() if target else page
            assert path.exists(), (page.name, target)
            headings = re.findall(r"^#+ (.*)", PAGES.get(path, ""), re.MULTILINE)
            slugs = [re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings]
            assert not anchor or anchor in slugs, (page.name, target, anchor)
    assert [page.name for page in PAGES if page.name not in PAGES[ROOT / "README.md"]] == ["README.md"]


def test_every_file_that_the_architecture_names_exists():
    named = re.findall(r"`([\w/]+\.(?:py|js))`", PAGES[ROOT / "docs/architecture.md"])
    files = [f"/{path}" for top in ("librarian", "review_tui", "docs") for path in (ROOT / top).rglob("*.*")]
    assert named and [name for name in named if not any(file.endswith(f"/{name}") for file in files)] == []


def test_the_python_example_runs(capsys):
    (example,) = re.findall(r"```python\n(.*?)```", PAGES[ROOT / "docs/reference/api.md"], re.DOTALL)
    exec(example, {})
    assert "m1 is superseded by m2." in capsys.readouterr().out
