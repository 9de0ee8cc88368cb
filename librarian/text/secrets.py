"""Finds credentials in a text, in linear time. A tool hook imports this, so it needs `re` alone."""

import re

REDACTED = "[redacted]"

# A pattern that opens on a run of characters starts only where the run does, and no run is given back.
_VALUE = r"""(?P<secret>"[^"\n]{1,500}+"|'[^'\n]{1,500}+'|[^\s"'`&;,)}\]]++)"""
_NAMES = ("pass", "pwd", "secret", "token", "key", "credential", "auth", "cookie")
_NAME = (
    r"(?:pass(?:word|wd|phrase)|[_.-](?:pass|pwd|auth)|secret|token|credentials?|(?-i:_KEY)"
    r"|(?:api|access|account|secret|private|signing|encryption|master|license|auth"
    r"|client)[_.-]?key(?:_base)?)"
)
_ISSUED = {
    "sk-": r"sk-(?=[\w-]{0,80}?[0-9A-Z])[\w-]{20,}+",
    "k_": r"[sr]k_(?:live|test)_\w{10,}+",
    "gh": r"gh[pousr]_\w{20,}+",
    "github_pat_": r"github_pat_\w{20,}+",
    "glpat-": r"glpat-[\w-]{16,}+",
    "xox": r"xox[a-z]-[\w-]{10,}+",
    "xapp-": r"xapp-\d-[\w-]{10,}+",
    "akia": r"AKIA[0-9A-Z]{16}\b",
    "asia": r"ASIA[0-9A-Z]{16}\b",
    "aiza": r"AIza[\w-]{30,}+",
    "ya29.": r"ya29\.[\w.-]{20,}+",
    "npm_": r"npm_[A-Za-z0-9]{30,}+",
    "hf_": r"hf_[A-Za-z0-9]{30,}+",
    "pypi-": r"pypi-AgE[\w-]{20,}+",
    "whsec_": r"whsec_\w{20,}+",
    "_v1_": r"do[por]_v1_[0-9a-f]{40,}+",
    "shp": r"shp(?:at|ss|ca|pa)_[0-9a-f]{32,}+",
    "sg.": r"SG\.[\w-]{16,}+\.[\w-]{16,}+",
    "hvs.": r"hvs\.[\w-]{20,}+",
    "eyj": r"eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*+",
}
# What it is, the words without which it cannot match, and the pattern. Few texts need any to be compiled.
_RULES: tuple[tuple[str, tuple[str, ...], str], ...] = (
    (
        "a private key",
        ("private key",),
        r"(?s)(?P<secret>-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,9}-----.*?"
        r"(?:-----END [A-Z ]{0,50}-----|\Z))",
    ),
    *(("a token", (cue,), rf"(?<![\w-])(?P<secret>{shape})") for cue, shape in _ISSUED.items()),
    ("a webhook", ("hooks",), r"(?:hooks\.slack\.com/services|/api/webhooks)/(?P<secret>[\w/-]{20,}+)"),
    ("a password", ("://",), r"://[^\s/:@]*+:(?P<secret>[^\s/]{1,200})@"),
    ("a token", ("://",), r"://(?P<secret>[\w-]{24,}+)@"),
    (
        "a token",
        ("authorization", "bearer"),
        r"(?i)(?:authorization[\"']?[:=] ?[\"']?(?:(?:bearer|basic|token) )?+|bearer (?=[\w.-]{0,80}?\d))"
        r"(?P<secret>[\w.~+/=-]{6,}+)",
    ),
    ("a cookie", ("cookie:",), r"(?i)cookie: ?(?P<secret>[\w.-]{1,80}+=[^\n\"']++)"),
    ("a password", ("curl",), r"""\s(?:-u ?|--user[ =])["']?[^\s:]{1,100}+:(?P<secret>[^\s"']++)"""),
    ("a password", ("mysql", "mariadb"), r"\b(?:mysql|mariadb)[^\n|;&]{0,200}? -p" + _VALUE),
    (
        "a password",
        ("sshpass", "login", "redis-cli"),
        r"\b(?:(?:sshpass|login)\b[^\n|;&]{0,200}? -p|redis-cli\b[^\n|;&]{0,200}? -a) " + _VALUE,
    ),
    ("a password or a key", _NAMES, rf"(?i)--[\w-]{{0,40}}?{_NAME} (?!-){_VALUE}"),
    ("a password or a key", _NAMES, rf"""(?i){_NAME}(?:\\?["'])?=(?!=){_VALUE}"""),
)
# In prose and in code these are followed by ordinary words too, so the value has to look made up.
_SPOKEN = (
    rf"""(?i)(?:{_NAME}|\b(?:api|access|secret) key)(?:\\?["'])?(?: (?:for|of|to|on)"""
    rf"""(?: [\w.-]{{1,30}}+){{1,3}}?)?"""
    rf"""(?: {{0,8}}(?::=|=>|[:=]) {{0,8}}| is:? )[`\\]?{_VALUE}"""
)
_STAND_IN = r"(?i)[\"']?(?:[$<{%/~]|\./|\[redacted|\*{3}|x{3,}\b|\.{3}|your[_-]|(?:true|false|null|none)\b)"
_CODE = r"[A-Z]+(?:_[A-Z0-9]+)+\.?$|[\w.]+[(\[]|[a-z_]+(?:[./][A-Za-z_]+)+\.?$|\w+://"
_RANDOM = r"(?<![A-Za-z0-9+/_-])[A-Za-z0-9+/_-]{32,}+={0,2}"
_CHECKSUMS = ("sha1-", "sha256-", "sha384-", "sha512-", "toolu_", "call_")


def redact(text: str) -> str:
    parts, done = [], 0
    for start, end, _ in sorted(_spans(text)):
        if start >= done:
            parts += [text[done:start], REDACTED]
        done = max(done, end)
    return "".join([*parts, text[done:]])


def secret_in(text: str) -> str | None:
    """The kind of secret that the text seems to hold, such as "a token"."""
    return next((kind for _, _, kind in _spans(text)), None)


def _spans(text: str) -> list[tuple[int, int, str]]:
    lower, found = text.lower(), []
    for kind, cues, pattern in _RULES:
        if any(cue in lower for cue in cues):
            matches = re.finditer(pattern, text)
            found += [(*m.span("secret"), kind) for m in matches if not re.match(_STAND_IN, m["secret"])]
    if any(cue in lower for cue in _NAMES):
        spoken = (m for m in re.finditer(_SPOKEN, text) if _is_made_up(m["secret"], m[0].lower()))
        found += [(*m.span("secret"), "a password or a key") for m in spoken]
    if any(len(word) >= 32 for word in text.split()):
        found += [(*m.span(), "a key") for m in re.finditer(_RANDOM, text) if _is_random(m[0])]
    return found


def _is_made_up(value: str, phrase: str) -> bool:
    if len(value) < 6 or re.match(_STAND_IN, value) or re.match(_CODE, value):
        return False
    if value[0] in "\"'":
        return " " not in value or "pass" in phrase
    if value.rstrip(".").isdigit():
        return "pass" in phrase
    return bool(re.search(r"[A-Za-z]\d|\d[A-Za-z]{2}|\w[!@#$%^*]|-\d{3}", value)) or (
        len(value) >= 16 and "-" not in value
    )


def _is_random(word: str) -> bool:
    """A name or a path has words in it, and a digest or a UUID has one letter case. A key has neither."""
    if word.startswith(_CHECKSUMS) or word.islower() or word.isupper() or not re.search(r"\d", word):
        return False
    worded = sum(
        map(len, re.findall(r"[A-Z]?[a-z]{4,}|[0-9a-f]{8,}|[0-9A-F]{8,}|[/_-][A-Z]{3,}(?![^/_-])", word))
    )
    turns = len(re.findall(r"[a-z](?=[A-Z0-9])|[0-9](?=[A-Za-z])|[A-Z](?=[0-9])", word))
    return worded < 0.45 * len(word) and turns >= len(word) / 6 and not word.startswith(("/tmp/", "/var/"))
