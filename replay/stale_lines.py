"""Measures `check` on real files: what it says of them as they are, and the stale lines that it finds.

Run `python -m replay.stale_lines FILES HISTORY`. FILES holds `OWNER__NAME__FILE.md`, and HISTORY the store
`OWNER__NAME.jsonl` with its `.gold.jsonl`. No line has a time, as outside git.
"""

import argparse
import json
import math
import re
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from librarian.agent_files.parse.document import Document, Line
from librarian.library import CheckReport
from librarian.services.check.run import check
from librarian.text.strings import exact_form, one_line
from replay.scratch import defaults_with

PLACES = ("beside", "at the end")
_AT_ONCE = 6  # stale lines in one copy of a file: few enough to leave it the file that it was
_BULLET = re.compile(r"\s*(?:[-*+]|\d+[.)])\s+")


class Stale(NamedTuple):
    text: str
    successor: Line


def stale_lines(document: Document, store: Path) -> list[Stale]:
    """For each line of the file that replaced another, the last that it replaced."""
    records = {record["id"]: record for record in map(json.loads, store.read_text().splitlines())}
    gold = map(json.loads, store.with_suffix(".gold.jsonl").read_text().splitlines())
    updates = [(records[pair["old"]], records[pair["new"]]) for pair in gold if pair["label"] == "update"]
    present = {exact_form(line.text): line for line in document.lines}
    found = {
        successor: Stale(old["text"], successor)
        for old, new in sorted(updates, key=lambda update: update[0]["created_at"])
        if (successor := present.get(exact_form(new["text"]))) and exact_form(old["text"]) not in present
    }
    return sorted({stale.text: stale for stale in found.values()}.values(), key=lambda s: s.successor.line)


def put_back(document: Document, stale: Sequence[Stale], place: str) -> str:
    lines = [line.rstrip("\r\n") for line in document.text.lines]
    if place != "beside":
        return "\n".join([*lines, "", "## Notes", "", *(f"- {each.text}" for each in stale), ""])
    for text, successor in reversed(stale):
        at = successor.line - 1
        bullet = _BULLET.match(lines[at])
        lines[at:at] = [bullet[0] + text] if bullet else ["", text, ""]
    return "\n".join([*lines, ""])


def _checked(name: str, text: str, judge: Path | None) -> CheckReport:
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, name)).write_text(text)
        report = check([path], defaults_with(judge=judge), nli=False, now=datetime.now(UTC))
    if report.skipped:
        raise SystemExit(f"{report.skipped[0].where}: {report.skipped[0].why}")
    return report


def _outcomes(document: Document, stale: Sequence[Stale], place: str, judge: Path | None) -> Iterator[str]:
    rounds = math.ceil(len(stale) / _AT_ONCE)
    for batch in (stale[start::rounds] for start in range(rounds)):
        findings = _checked(document.path.name, put_back(document, batch, place), judge).findings
        for text, successor in batch:
            pair = {exact_form(text), exact_form(successor.text)}
            kinds = {f.kind for f in findings if pair <= {exact_form(m.text) for m in f.memories}}
            yield min(kinds, default="missed")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path)
    parser.add_argument("history", type=Path)
    parser.add_argument("--left-out", type=Path, help="a folder with NAME.json, a judge fitted without NAME")
    given = parser.parse_args()
    statements = findings = 0
    totals: dict[str, Counter[str]] = {place: Counter() for place in PLACES}
    for path in sorted(given.files.glob("*.md")):
        project, _, name = path.name.rpartition("__")
        document = Document(Path(name), path.read_bytes())
        judge = given.left_out and given.left_out / f"{project.partition('__')[2]}.json"
        judge = judge if judge and judge.exists() else None  # a project with no stale line was not fitted on
        report = _checked(name, path.read_text(), judge)
        pairs = [finding for finding in report.findings if finding.label]
        statements, findings = statements + report.statements, findings + len(pairs)
        print(f"{project}: {len(pairs)} findings in {report.statements} statements")
        for finding in pairs:
            print(f"  {finding.kind} {finding.score:.2f}")
            for memory in finding.memories:
                print(f"    {memory.line}: {one_line(memory.text, 300)}")
        store = given.history / f"{project}.jsonl"
        stale = stale_lines(document, store) if store.exists() else []
        for place in PLACES:
            totals[place] += (outcomes := Counter(_outcomes(document, stale, place, judge)))
            print(f"  stale lines {place}: {dict(outcomes)}", flush=True)
    print(f"\nAs they are: {findings} findings to read in {statements} statements")
    for place, outcomes in totals.items():
        found = outcomes.total() - outcomes["missed"]
        print(
            f"Stale lines {place}: {found} of {outcomes.total()} found, {outcomes['conflict']} as conflicts"
        )


if __name__ == "__main__":
    main()
