"""A first judge: one changed span in an otherwise equal sentence, or a close paraphrase."""

import re
from difflib import SequenceMatcher

from librarian.domain.pairs import Evidence, Label, Verdict

_WORD = re.compile(r"[\w./-]*\w")
_NEGATIONS = {"not", "never", "no", "always"}


def judge(old: str, new: str, cosine: float) -> Verdict:
    a, b = _WORD.findall(old.lower())[:400], _WORD.findall(new.lower())[:400]
    matcher = SequenceMatcher(None, a, b, autojunk=False)
    edits = [(a[i:j], b[k:m]) for op, i, j, k, m in matcher.get_opcodes() if op != "equal"]
    alike = Evidence("similar", f"{cosine:.0%} alike in meaning", cosine)
    if len(edits) == 1 and matcher.ratio() >= 0.7 and cosine >= 0.6:
        was, now = (" ".join(side) for side in edits[0])
        if (was and now) or _NEGATIONS & {was, now}:
            change = f"{was} → {now}"
            evidence = (Evidence("value_changed", change, 2.0), alike)
            return Verdict(label=Label.UPDATE, score=0.9, evidence=evidence, substitution=change)
        return Verdict(label=Label.DUPLICATE, score=0.9, evidence=(alike,))
    if cosine >= 0.85 and re.findall(r"\d+", old) == re.findall(r"\d+", new):
        return Verdict(label=Label.DUPLICATE, score=cosine, evidence=(alike,))
    return Verdict(label=Label.UNRELATED, score=0.0)
