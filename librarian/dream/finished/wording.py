"""How English notes say that work is open or done, and which of their words say what the work is."""

import re
from functools import lru_cache

from librarian.judge.text.stems import stem, stems
from librarian.text.terms import words_of

_NOT_YET = (
    r"not (?:yet )?(?:been )?(?:applied|implemented|done|fixed|merged|started|released|built|wired|added)"
)
OPEN_TITLE = re.compile(
    r"^[\W\d]*+(?:(?:immediate|suggested|recommended|possible) )?(?:next|to[- ]?dos?|remaining"
    r"|outstanding|pending|planned|upcoming|backlog|roadmap|follow-?ups?|action items"
    r"|what['’]?s (?:left|next)|future (?:work|plans|\w+ments)"
    r"|(?:known|open|unresolved)(?: \w+)? (?:issues?|bugs?|items?|tasks?|work|prs?)"
    r"|(?:current|active)(?: work)? (?:focus|work|tasks?|branch(?:es)?))(?![.\w])"
    rf"|\b(?:in[- ]progress|in[- ]flight|wip|blockers?|to-?do|{_NOT_YET})\b",
    re.IGNORECASE,
)
DONE_TITLE = re.compile(
    r"(?<!not )(?<!to be )(?<!not yet )\b(?:done|completed?|fixed|resolved|shipped|merged|applied|implemented"
    r"|accomplish\w+|what works|recent changes)\b|[✅✓✔]",
    re.IGNORECASE,
)
# A note that opens so is a to-do wherever it stands.
OPEN_LEAD = re.compile(
    r"[\W\d]*+(?:to-?do|fixme|wip|next(?: steps?| actions?| up)?|follow-?up|pending|planned|in progress"
    r"|remaining|known (?:issue|bug)|blocker|recommendation|(?:current |primary )?focus)[*_\s]*+[:—–]"
    r"|\W*+(?:we |i )?(?:still need to|(?:am |are )?(?:currently )?working on)\b",
    re.IGNORECASE,
)
# These give the state of a piece of work. The same words in running prose ("pending migrations") do not.
WAITS = re.compile(
    r"(?:^|[:(|—–;,.]|\b(?:is|are|still|and|but))[\s*_]*+"
    r"(?:ready (?:to|for) (?:be )?(?:review|merge|implement|release)\w*"
    rf"|(?:awaiting|waiting (?:for|on)|pending|under|in|needs) (?:review|merge|approval)|{_NOT_YET}|unmerged"
    r"|(?<!\band )(?:pending|in[- ]progress|open|planned|future|blocked|wip)"  # not "allowed and blocked"
    r"(?=[\s*_]*+(?:$|[).,;|—–(]|(?:on|in) (?:branch|`))))",
    re.IGNORECASE,
)
# What is always to do is never done.
STANDING = re.compile(
    r"\W*+(?:always|never|do not|don['’]t|avoid|keep|continue|monitor|watch|maintain|none|no|nothing)\b"
    r"|.*\b(?:if any|as needed|ongoing|every time|whenever)\b",
    re.IGNORECASE,
)
SAYS_DONE = re.compile(
    r"(?:^|[:;.—–-])[\s*_]*+(?:(?:we|i|have|has|successfully) )*(?:added|implemented|fixed|resolved|completed"
    r"|finished|shipped|merged|released|removed|deleted|migrated|created|wrote|built|replaced|upgraded|done)\b"
    r"|\b(?:is|are|was|were|been|now) (?:now |all |fully )?(?:done|complete|completed|finished|fixed|resolved"
    r"|implemented|shipped|merged|released)\b|\b(?:done|completed?|fixed|resolved|shipped|merged)\W*+(?:$|\()|[✅✓✔]",
    re.IGNORECASE,
)
# With any of these, a note or a commit may be about the work and yet not finish it.
UNFINISHED = re.compile(
    r"\b(?:not|never|yet|still|partial\w*|partly|part \d|phase \d|step \d|wip|draft|todo|plan(?:s|ned|ning)?"
    r"|pending|attempt\w*|tr(?:y|ied)|start(?:ed)?|beg[ai]n|initial|prepare\w*|towards?"
    r"|stubs?|skeleton|scaffold\w*|prototype|mvp|spike|skip\w*|disabl\w+"
    r"|known|open|remain\w*|workaround|investigat\w+|revert\w*|will|should|once|if)\b|n['’]t\b",
    re.IGNORECASE,
)

_EMPTY = stems(
    """a about after all also an and any are as at be been before but by can could each for from has have in
    into is it its more new not now of on only or other our per should so some still than that the
    their them then there these this to up use via was we when which will with would yet add address
    apply build complete consider create do finish fix implement improve make need resolve support
    update work write action blocked bug current currently focus future issue item known next open
    pending plan priority progress ready recommendation remain status step task todo wip"""
)
# To test, to document or to remove a thing is other work than to make it.
_KINDS_OF_WORK = stems(
    "test document docs readme verify review remove delete refactor benchmark release deploy"
)
URGENCY = re.compile(
    r"\W*+(?:immediate|urgent|critical|high|medium|low|warning|p\d)[*\s]*+:[*\s]*+", re.IGNORECASE
)
_LINK_TARGET = re.compile(r"\]\([^()]*+\)|https?://\S++")
_FILE = re.compile(r"(?<![\w./-])(?:[\w.-]*+/)*+([\w-]{2,}+(?:\.[a-z]\w{0,3}+)++)(?![\w(])")
_ASIDE = re.compile(r"\((?:[^()]|\([^()]*+\))*+\)")
_TITLED = re.compile(r"\W*?\*\*([^*]++)\*\*")
_CLAUSE_END = re.compile(
    r"[.!?;] | [—–] | (?:based on|according to|as per|so that|because|causing|in order to) "
)
_SENTENCE_END = re.compile(r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\d)[.!?][*_]* +(?=\W{0,3}[A-Z])")
_FIGURE = re.compile(r"(?<![\w.])(?<!^)\d+(?:\.\d+)*")  # but not a list's own number


@lru_cache(1 << 14)
def terms_of(text: str) -> frozenset[str]:
    """A file counts as one word, by its name, or its folders would outweigh what is to be done to it."""
    files = [found[1].lower() for found in _FILE.finditer(without_links(text))]
    rest = _FILE.sub(" ", without_links(text))
    words = (word for word in words_of(rest) if len(word) > 1 and not word.isdigit())
    return frozenset([*map(stem, words), *_FIGURE.findall(rest), *files]) - _EMPTY


def gist_of(text: str) -> frozenset[str]:
    """What a to-do is about: its bold title if that says enough, or else its first sentence."""
    text = text[urgency.end() :] if (urgency := URGENCY.match(text)) else text
    if (title := _TITLED.match(text)) and len(terms := terms_of(title[1])) >= 3:
        return terms
    return terms_of(_CLAUSE_END.split(_ASIDE.sub(" ", without_links(text)))[0])


def without_links(text: str) -> str:
    return _LINK_TARGET.sub(" ", text)


def sentences_in(text: str) -> int:
    return len(_SENTENCE_END.findall(text)) + 1


def is_about(gist: frozenset[str], report: str) -> bool:
    """Whether a note or a commit's subject is about the to-do with this `gist`.

    It needs every figure and three quarters of the words. Two words say little, so then the report
    must say little else.
    """
    missing = gist - terms_of(report)
    if 4 * len(missing) > len(gist) or any(term in _KINDS_OF_WORK or term[0].isdigit() for term in missing):
        return False
    if len(gist) > 2:
        return True
    opening = terms_of(re.split(r",| and ", _ASIDE.sub(" ", report))[0])
    return len(gist) == 2 and gist <= opening and len(opening) <= 4
