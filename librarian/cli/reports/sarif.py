"""The report as a SARIF 2.1.0 log. A § is a section of that standard."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote

from librarian import __version__
from librarian.agent_files.edit import atomic
from librarian.agent_files.parse.text import Text, bare
from librarian.cli.reports.sentences import about, level, message, remedy
from librarian.domain.errors import BadInput
from librarian.domain.flaws import Addition, Span
from librarian.domain.memory import Memory, Skipped
from librarian.services.check.report import CheckReport, Finding
from librarian.text.strings import digest, visible

Json = dict[str, Any]

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_ROOT = "%SRCROOT%"


def sarif_log(report: CheckReport) -> Json:
    kinds = sorted({finding.kind for finding in report.findings})
    rules = [{"id": kind, "shortDescription": _text(kind.replace("_", " ").capitalize())} for kind in kinds]
    driver = {"name": "dreaming-librarian", "version": __version__, "rules": rules}
    invocation = {
        "executionSuccessful": not report.skipped,
        "toolExecutionNotifications": [_notification(skip) for skip in report.skipped],
    }
    fingerprinted = zip(report.findings, _fingerprints(report.findings), strict=True)
    run = {
        "tool": {"driver": driver},
        "invocations": [invocation],
        "originalUriBaseIds": {_ROOT: {"uri": Path.cwd().as_uri().removesuffix("/") + "/"}},
        "columnKind": "unicodeCodePoints",
        "results": [_result(finding, kinds.index(finding.kind), mark) for finding, mark in fingerprinted],
    }
    return {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}


def _fingerprints(findings: Sequence[Finding]) -> Iterator[str]:
    """They hold no line number, date or proof, so they last as long as the fault does."""
    seen: Counter[str] = Counter()
    for finding in findings:
        words = sorted(m.text for m in finding.memories) if finding.claim is None else [finding.claim]
        mark = digest(str(finding.culprit.source), finding.kind, *words)
        seen[mark] += 1
        yield f"{mark}:{seen[mark]}"


def _result(finding: Finding, rule: int, fingerprint: str) -> Json:
    culprit = finding.culprit
    result = {
        "ruleId": finding.kind,
        "ruleIndex": rule,
        "level": level(finding),
        "message": _text(message(finding)),
        "locations": [_location(culprit, finding.spans[0] if finding.spans else None)],
        "partialFingerprints": {"librarianFinding/v1": fingerprint},
    }
    if others := [memory for memory in finding.memories if memory is not culprit]:
        result["relatedLocations"] = [
            _location(memory, None) | {"id": id, "message": _text(about(finding, memory))}
            for id, memory in enumerate(others, 1)
        ]
    if (change := _change(finding)) and (description := remedy(finding)):
        result["fixes"] = [{"description": _text(description), "artifactChanges": [change]}]
    return result


def _change(finding: Finding) -> Json | None:
    if finding.addition:
        return _appending(finding.addition)
    if finding.fix is None:
        return None
    line = finding.culprit.line or 1
    replacements = [_replacement(_region(line, span), span.replacement or "") for span in finding.spans]
    return {"artifactLocation": _artifact(str(finding.culprit.source)), "replacements": replacements}


def _appending(addition: Addition) -> Json | None:
    """An insertion after the last character of the file's last line."""
    with suppress(OSError, BadInput):
        text = Text.of(atomic.read(Path(addition.path)) or b"")
        end = len(bare(text.lines[-1])) if text.lines else 0
        added = text.ending + addition.text if text.lines else addition.text + text.ending
        replacement = _replacement(_region(len(text.lines) or 1, Span(end, end)), added)
        return {"artifactLocation": _artifact(addition.path), "replacements": [replacement]}
    return None


def _replacement(region: Json, text: str) -> Json:
    return {"deletedRegion": region, "insertedContent": {"text": text}}


def _location(memory: Memory, span: Span | None) -> Json:
    place = {"artifactLocation": _artifact(str(memory.source)), "region": _region(memory.line or 1, span)}
    return {"physicalLocation": place}


def _region(line: int, span: Span | None) -> Json:
    return {"startLine": line} | ({"startColumn": span.start + 1, "endColumn": span.end + 1} if span else {})


def _artifact(name: str) -> Json:
    if Path(name).is_absolute():
        return {"uri": Path(name).as_uri()}
    return {"uri": quote(os.fsencode(name)), "uriBaseId": _ROOT}


def _notification(skip: Skipped) -> Json:
    return {"level": "error", "message": _text(f"could not check {skip.where}: {skip.why}")}


def _text(text: str) -> Json:
    """Braces would be placeholders (§3.11.5), and `[a](b)` a link (§3.11.6)."""
    plain = re.sub(r"[{}]", r"\g<0>\g<0>", visible(text))
    return {"text": re.sub(r"[\[\]\\]", r"\\\g<0>", plain) if "](" in plain else plain}
