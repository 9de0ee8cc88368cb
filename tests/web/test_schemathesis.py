"""Schemathesis finds no 500, and no answer that the OpenAPI description does not allow."""

import re
import subprocess
import sys

import pytest

from librarian.library import Library

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
TEXTS = [
    *(f"The API listens on port {port}." for port in (8080, 9090)),
    *(f"Sessions last {days} days." for days in (14, 30)),
    *["Tabs, not spaces."] * 2,
]
# Without these, nearly every id would name nothing, and little would be tried beyond the 404.
KNOWN = """
[dictionaries.ids]
values = ["1", "2", "3", "6", "7"]  # a bare number will do for any kind
[parameters]
"path.id" = { dictionary = "ids", probability = 0.6 }
"""


def fuzz(server, home, config, *options):
    with Library(home) as library:
        for text in TEXTS:
            library.memories.add(text)
        library.dream()
    (home.parent / "schemathesis.toml").write_text(config)
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{server.url}/api/openapi.json", *options]
    command += ["--header", f"Authorization: Bearer {server.operator_token}", "--checks", CHECKS]
    command += ["--seed", "1", "--generation-database", "none", "--suppress-health-check", "all"]
    command += ["--exclude-path", "/api/events", "--request-timeout", "180", "--no-color"]  # it never ends
    run = subprocess.run(command, cwd=home.parent, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr + server.log.read_text()
    assert "Traceback" not in server.log.read_text()
    with Library(home) as library:
        assert library.upkeep.verify() == []
    print(run.stdout)
    return int(re.search(r"(\d+) generated", run.stdout)[1])


def test_a_short_run(server, home):
    """Without what costs seconds: a dream's process, and the reranker's start-up."""
    config = KNOWN + '"query.rerank" = false\n"body.rerank" = false\n'
    options = ("--phases", "fuzzing", "--max-examples", "4", "--exclude-name", "POST /api/dreams")
    assert fuzz(server, home, config, *options) > 100


@pytest.mark.slow
def test_a_long_run(each_database, server, home):
    assert fuzz(server, home, KNOWN, "--max-examples", "50") > 3000
