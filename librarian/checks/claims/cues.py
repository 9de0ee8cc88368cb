"""The words by which a text shows that it is not saying what is so, today and in this repository."""

import re

from librarian.checks.claims.passages import HIDDEN


def _words(*kinds: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w-])(?:{'|'.join(kinds)})(?![\w-])", re.IGNORECASE)


_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*\.?"
_DATE = rf"20\d\d-\d\d(?:-\d\d)?|{_MONTH} \d\d?(?:st|nd|rd|th)?,? 20\d\d|\d\d? {_MONTH} 20\d\d"
_GONE = (
    r"no longer|removed|deleted|dropped|retired|renamed|replace[sd]|supersede[sd]|formerly|former|previously"
    r"|originally|used to (?:be|live|have)|gone|obsolete|defunct|eliminated|abandoned|reverted|rid of|stale"
    r"|(?:was|were|been|got) (?:\w+ ){0,2}(?:\w+ed|split|rewritten|built|in|at)"
    r"|(?:moved|merged|folded|split|extracted|migrated|consolidated|ported|switched)"
    r" (?:\w+ )?(?:from|into|to|out)"
)
_ABSENT = (
    r"there (?:is|are|was) no|there's no|not yet|(?:is|are|'s) (?:missing|absent)|skipped|non-?existent"
    r"|no such|\w*(?:not|n['’]t|never) (?:yet )?(?:exists?|existed|present|there|have|has)"
    r"|not (?:committed|tracked|checked in|in (?:git|the repo\w*|this repo\w*))|git-?ignored|untracked"
    r"|(?:if|when|unless|whether) .{0,60}?\b(?:exists?|present|missing|absent|available|found)|if any"
    r"|\w*(?:never|not|n['’]t|avoid)\W++(?:re-?)?(?:creat|add|introduc|commit|restor|bring)\w*+"
)
_PLANNED = (
    r"planned|proposed|todo|tbd|not implemented|coming soon|wip"
    r"|to be (?:added|created|implemented|built|written|done)"
)
_ELSEWHERE = (
    r"(?:sibling|separate|other|another|external|upstream|downstream|companion|private|consumer|consuming"
    r"|target|host|parent|user['’]?s?['’]?|their)(?: [\w-]+)?"
    r" (?:repo\w*|checkouts?|projects?|codebases?|machines?|apps?)"
    r"|on the (?:server|device|host|vps|vm|remote)|on (?:the|a|that) [\w/-]+ branch"
    r"|(?:data|home|working|install|state) (?:directory|folder|dir)"
    r"|(?:commit|tag|revision|branch)e?s? (?:that|which) (?:still )?(?:contains?|ha[sd]|have)"
)

# Anywhere in its sentence, these say that a thing is not here.
NOT_HERE = _words(_GONE, _ABSENT, _PLANNED, _ELSEWHERE)
# Before a name, these make it an example, or something that might be.
EXAMPLE = _words(
    r"e\.g|eg|examples?|for instance|such as|like|say|hypothetical|naming|named|conventions?",
    r"will|would|could|might|maybe|worth|suggest\w*|consider|future|later|eventually|legacy|deprecated",
    r"upstream|users?['’]s?|their|your",
)
EXAMPLE_AFTER = re.compile(r"(?i)\W*(?:\w+ )?\(?(?:future|will|would|for example)\b")
# Near a path, these say that the reader or a program makes it.
MADE = _words(
    r"creat(?:es?|ed|ing)|(?:auto-|re)?generat(?:es?|ed|ing)|writ(?:es?|ten|ing)|outputs?|produc(?:es?|ed)",
    r"saved?|saves|emits?|download(?:s|ed)?|scaffold\w*|new|runtime|cop(?:y|ied|ies)|optional\w*|if",
)
# Just before a name: "never use `a` or `b`".
RULED_OUT = re.compile(
    r"(?:\b(?:not|no|never|avoid|without|instead of|rather than|over|unlike|vs\.?|old|legacy|was|ex-)"
    r"|n['’]t|❌|~~)"
    r"(?:[^\w.;|—–]|\b(?:use|run|using|running|call|calling|import|put|the|an?|any|in|or|and|nor)\b)*+$",
    re.IGNORECASE,
)
NEGATED = re.compile(r"\b(?:not|no|never|avoid|without|instead)\b|n['’]t\b|❌", re.IGNORECASE)
# Just after a name: "`old` → `new`".
BECOMES = re.compile(rf"[`*\s]*+(?:→|->|=>)[`*\s]*+{HIDDEN}")
# How a report of work opens: "Added …", "[x] …", "2026-03-04: …".
REPORT = re.compile(
    rf"\W*+(?:[xX]\] |{_DATE}|v?\d+\.\d+\.\d+\W*[:(—–-]|(?:I |We )?(?:Added|Fixed|Created|Implemented|Updated"
    r"|Changed|Moved|Merged|Refactored|Replaced|Rewrote|Wrote|Built|Made|Ran|Tried|Found|Completed|Shipped"
    r"|Resolved|Converted|Introduced|Bumped|Upgraded|Reviewed|Investigated|Verified)\b"
    r"(?! (?:by|with|in|on|at)\b))"
)
# A day, a pull request or a commit.
CITATION = re.compile(rf"{_DATE}(?![\w-])|\bPR ?#?\d+|\b(?=[0-9a-f]*\d)(?=\d*[a-f])[0-9a-f]{{7,8}}\b")

# In a heading or a label, these speak for all that stands under it.
SECTION_NOT_HERE = _words(
    _DATE,
    _PLANNED,
    r"future|roadmap|backlog|ideas?|next steps?|plans?|wish ?list|todos|remaining|pending|upcoming",
    r"history|historical|change ?log|completed|resolved|release notes|post-?mortem|archived?",
    r"recent(?:ly)?(?: \w+)? (?:changes|updates|work|activity|fixes|completed|added)",
    r"(?:session|sprint|phase|cycle|iteration) #?\d+",
    r"removed|deleted|retired|obsolete|renamed|no longer|migration from|migrated|superseded|rejected",
    r"anti-?patterns?|don['’]?ts|do not use|never use|forbidden|banned|prohibited|bad|wrong|incorrect|avoid",
    _ELSEWHERE,
)
SECTION_OF_EXAMPLES = _words(r"examples?|e\.g|samples?|naming|such as")
LABEL_FORBIDS = re.compile(r"(?i)❌|\b(?:don['’]t|do not|never|before)\W*$")
# In a comment above a command, or in a column's title.
BAD_EXAMPLE = re.compile(r"(?i)❌|✗|\b(?:bad|wrong|incorrect|don['’]t|do not|never|not|avoid|old|before:)")
BAD_IN_A_REMARK = re.compile(r"(?i)❌|✗|\b(?:bad|wrong|future)\b")
COLUMN_OF_THE_PAST = _words("before|was|from|instead|date")
