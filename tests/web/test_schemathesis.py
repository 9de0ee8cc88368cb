"""Schemathesis finds no 500, and no answer that the OpenAPI description does not allow.

For a longer run: `FUZZ="--seed 2 --max-examples 100" pytest -s tests/web/test_schemathesis.py`.
"""

import os
import re
import subprocess
import sys

import pytest

from librarian.library import Library

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
OPTIONS = os.environ.get("FUZZ", "--seed 1 --max-examples 8 --phases coverage,fuzzing").split()
TEXTS = [
    *(f"The API listens on port {port}." for port in (8080, 9090)),
    *(f"Sessions last {days} days." for days in (14, 30)),
    *(f"The {job} job times out after {n} minutes." for job in ("backup", "deploy") for n in (5, 20)),
    *["Tabs, not spaces."] * 2,
]
# Without these, nearly every id would name nothing, and little would be tried beyond the 404.
KNOWN = "".join(
    f"""
    [dictionaries.{kind}]
    values = {[f"{kind[0]}{n}" for n in range(1, count + 1)]}
    [[operations]]
    include-path-regex = "/{kind}/.id."
    parameters = {{ "path.id" = {{ dictionary = "{kind}", probability = 0.8 }} }}
    """
    for kind, count in {"memories": len(TEXTS), "changes": len(TEXTS), "proposals": 4, "dreams": 1}.items()
)


@pytest.mark.slow
def test_schemathesis_finds_nothing(each_database, server, home):
    with Library(home) as library:
        for text in TEXTS:
            library.memories.add(text)
        library.dream()
    (home.parent / "schemathesis.toml").write_text(KNOWN)
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{server.url}/api/openapi.json", *OPTIONS]
    command += ["--header", f"Authorization: Bearer {server.operator_token}", "--checks", CHECKS]
    command += ["--generation-database", "none", "--suppress-health-check", "all", "--no-color"]
    command += ["--exclude-path", "/api/events", "--request-timeout", "180"]  # the stream never ends
    run = subprocess.run(command, cwd=home.parent, capture_output=True, text=True)
    print(run.stdout, run.stderr, server.log.read_text())

    assert run.returncode == 0
    assert "Traceback" not in server.log.read_text()
    assert int(re.search(r"(\d+) generated", run.stdout)[1]) > 1500
    assert "Dictionary mismatch" not in run.stdout
    with Library(home) as library:
        assert library.upkeep.verify() == []
        done = {change.action for change in library.history.log() if change.actor == "operator"}
    assert done >= {"add", "edit", "archive", "pin", "rollback"}
