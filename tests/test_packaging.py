"""What is installed works outside the checkout, and declares all that it imports."""

import ast
import json
import os
import pty
import re
import select
import shutil
import subprocess
import sys
import sysconfig
import tomllib
import venv
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
import yaml

from librarian.nlp.embedder import DEFAULT_EMBEDDER, load_embedder

ROOT = Path(__file__).parents[1]
PYPROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
PACKAGES = PYPROJECT["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
# Imported directly, and certain to come with the dependency named, which decides their versions.
BROUGHT_BY = {"torch": "sentence-transformers", "pydantic_core": "pydantic"}
OPTIONAL = {
    "sklearn": "fit",
    "psycopg": "postgres",
    "anyio": "server",
    "fastapi": "server",
    "limits": "server",
    "sse_starlette": "server",
    "distributed": "cluster",
    "dask": "cluster",
}


def names(requirements):
    return {re.sub(r"[-_.]+", "-", re.match(r"[\w.-]+", line)[0]).lower() for line in requirements}


def imported_modules():
    for path in (path for package in PACKAGES for path in (ROOT / package).rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield node.module.partition(".")[0]


def test_the_declared_dependencies_cover_every_import():
    project, providers = PYPROJECT["project"], packages_distributions()
    foreign = set(imported_modules()) - sys.stdlib_module_names - set(PACKAGES)
    assert {"typer", "numpy", "textual"} <= foreign
    declared = names(project["dependencies"])
    undeclared = {
        module
        for module in foreign - OPTIONAL.keys()
        if not names(providers.get(module, ())) & declared and BROUGHT_BY.get(module) not in declared
    }
    assert undeclared == set()
    assert set(OPTIONAL.values()) <= project["optional-dependencies"].keys()
    assert not OPTIONAL.keys() & declared


def run(*command, cwd):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(
        command, cwd=cwd, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def built_wheel(folder, project=ROOT):
    """By way of the source distribution, as a release is made."""
    run(sys.executable, "-m", "build", "--outdir", folder, project, cwd=folder)
    (wheel,) = folder.glob("*.whl")
    return wheel


def git_url(folder):
    """A repository of the files that git does not ignore, as they are now, committed or not."""
    listed = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for name in filter(None, listed.split("\0")):
        if (ROOT / name).exists():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    run("git", "init", cwd=folder)
    run("git", "add", ".", cwd=folder)
    identity = ("-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false")
    run("git", *identity, "commit", "-m", "Snapshot", cwd=folder)
    return f"git+{folder.as_uri()}"


@pytest.mark.slow
@pytest.mark.parametrize("make", [built_wheel, git_url])
def test_an_install_runs_the_demo_and_replay_outside_the_checkout(make, tmp_path):
    source, prefix, elsewhere = tmp_path / "source", tmp_path / "venv", tmp_path / "elsewhere"
    source.mkdir()
    elsewhere.mkdir()
    venv.create(prefix, symlinks=True)
    python, librarian = prefix / "bin" / "python", prefix / "bin" / "librarian"
    run(sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", make(source), cwd=elsewhere)

    # Dependencies are borrowed, to save gigabytes. A folder named in a .pth file has its own .pth files
    # ignored, so the editable install of the checkout does not come along.
    (site,) = prefix.glob("lib/python*/site-packages")
    borrowed = {sysconfig.get_path(kind) for kind in ("purelib", "platlib")}
    (site / "borrowed.pth").write_text("\n".join(borrowed) + "\n")
    where = f"for name in {PACKAGES}: print(__import__(name).__file__)"
    found = run(python, "-c", where, cwd=elsewhere).splitlines()
    assert [Path(file).parents[1].resolve() for file in found] == [site.resolve()] * len(PACKAGES)
    assert (site / "review_tui" / "review.tcss").is_file()
    static = Path("librarian/web/view/static")
    assert {path.relative_to(site) for path in (site / static).rglob("*.*")} == {
        path.relative_to(ROOT) for path in (ROOT / static).rglob("*.*")
    }

    shown = run(librarian, "demo", cwd=elsewhere)
    assert all(action in shown for action in ("merge", "supersede", "resolve"))
    replayed = json.loads(run(librarian, "replay", "--json", cwd=elsewhere))
    assert (replayed["passed"], replayed["llm_calls"]) == (True, 0)
    assert replayed["classes"]["update"]["support"] > 50
    assert list(elsewhere.iterdir()) == []


def slim_wheel(folder):
    return built_wheel(folder, ROOT / "packaging" / "slim")


def slim_git_url(folder):
    return f"{git_url(folder)}#subdirectory=packaging/slim"


def keys_in_a_terminal(command, steps, **options):
    """Each step is something to wait for on the screen, and the key to press then."""
    ours, theirs = pty.openpty()
    with subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs, **options) as process:
        try:
            for awaited, key in steps:
                screen = b""
                while awaited not in screen:
                    assert select.select([ours], [], [], 120)[0], screen
                    screen += os.read(ours, 65536)
                os.write(ours, key)
            while process.poll() is None:
                if select.select([ours], [], [], 0.2)[0]:
                    os.read(ours, 65536)
        finally:
            process.kill()
            os.close(ours)
            os.close(theirs)
    return process.returncode


@pytest.mark.slow
@pytest.mark.parametrize("make", [slim_wheel, slim_git_url])
def test_the_slim_package_leads_from_check_to_an_accepted_fix(make, tmp_path, drifted):
    source, prefix, user = tmp_path / "source", tmp_path / "venv", tmp_path / "user"
    source.mkdir()
    user.mkdir()
    venv.create(prefix, symlinks=True)
    run(sys.executable, "-m", "pip", "--python", prefix / "bin/python", "install", make(source), cwd=user)
    assert sum(path.lstat().st_size for path in prefix.rglob("*")) < 500e6
    assert not list(prefix.glob("lib/*/site-packages/torch*"))

    load_embedder(DEFAULT_EMBEDDER)  # into the cache, which is all that the bare environment shares
    cache = os.environ.get("HF_HOME", str(Path.home() / ".cache/huggingface"))
    bare = {"HOME": str(user), "PATH": os.environ["PATH"], "HF_HOME": cache, "TERM": "xterm"}
    options, librarian = {"cwd": drifted.root, "env": bare}, prefix / "bin" / "librarian"
    drifted.notes.write_text("- Fill the database with `scripts/seed.sh`.\n- Money is kept in cents.\n")
    for command, code, shown in [
        ("check", 1, "tools/seed.sh"),
        ("init --yes --no-schedule", 0, "1 proposal waits"),
        ("dream", 0, "nothing new"),
    ]:
        done = subprocess.run([librarian, *command.split()], capture_output=True, text=True, **options)
        assert (done.returncode, done.stderr) == (code, "") and shown in done.stdout
    assert keys_in_a_terminal([librarian, "review"], [(b"seed.sh", b"a"), (b"ccepted", b"q")], **options) == 0
    assert "`tools/seed.sh`" in drifted.notes.read_text()


@pytest.mark.slow
def test_the_action_and_the_pre_commit_hook_bring_their_own_environment(tmp_path, drifted):
    (clone := tmp_path / "clone").mkdir()
    git_url(clone)
    drifted.notes.write_text("- Fill the database with `scripts/seed.sh`.\n")
    step = yaml.safe_load((clone / "action.yml").read_text())["runs"]["steps"][-1]
    hook = yaml.safe_load((clone / ".pre-commit-hooks.yaml").read_text())[0]
    given = {"GITHUB_ACTION_PATH": str(clone), "PYTHON": sys.executable, "CHECKED": ".", "SINCE": ""}
    options = {"cwd": drifted.root, "env": os.environ | given, "capture_output": True, "text": True}

    action = subprocess.run(["bash", "-ec", step["run"]], **options)
    assert action.returncode == 1 and action.stdout.startswith("::"), action.stderr
    program, *arguments = hook["entry"].split()
    before_a_commit = subprocess.run([clone / program, *arguments], **options)
    assert (before_a_commit.returncode, before_a_commit.stderr) == (1, "")
    assert "tools/seed.sh" in before_a_commit.stdout
