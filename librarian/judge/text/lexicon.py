"""Classes of words: those that carry no content, negate, qualify, or oppose each other."""

from librarian.judge.text.stems import stem, stems, word_set

PREPOSITIONS = word_set(
    """about across after against at before behind between by during for from in inside into of on onto
    outside over per through to under until via with within"""
)
AUXILIARIES = word_set(
    """am are be been being can could did do does get gets got had has have is may might must shall should
    was were will would"""
)
FUNCTION_WORDS = (
    PREPOSITIONS
    | AUXILIARIES
    | word_set(
        """a again all already also an and any anymore as because both but currently e.g each either etc every
    he her here his how i i.e i'm if instead it it's its just me more my now nowadays or our out own please
    rather she since so some still such than that the their them then there these they this those too up us
    use used uses using very we we'll we're we've what when whenever where whether which while who whose you
    your в во и к мы на о по с у это для из теперь der die das den ein eine und ist wir mit für el la los
    las de en es y un una le les des du et est nous 的 了 是 在"""
    )
)

# English, then Russian and its neighbours, German, Dutch, Romance, Nordic, Turkish, Greek, Hindi, Arabic,
# Hebrew, Korean, and the characters of Chinese and Japanese.
NEGATIONS = word_set(
    """not no never none nobody nothing neither nor without avoid cannot dont forbidden prohibited banned
    disallowed не нет ни никогда нельзя без ні nie nicht kein keine keinen keiner niemals ohne niet geen
    nooit nunca ningún ninguna pas jamais aucun aucune sans não nao mai ikke inte aldrig değil asla δεν μην
    नहीं मत لا ليس لم لن לא אין 안 못 않는다 않습니다 않음 마세요 不 没 沒 别 勿 未 禁 无 無 ない ません
    ❌ 🚫 ~~"""
)

# Two texts that name different members of one class hold in different cases. A slash joins synonyms.
_QUALIFIERS = {
    "environment": """production/prod/prd staging/stg preprod development/dev local/locally/laptop/localhost
        ci qa uat sandbox canary preview demo nightly beta""",
    "platform": """linux/ubuntu/debian macos/mac/osx windows/wsl ios/iphone ipad android web/browser desktop
        mobile tablet watchos""",
    "browser": "chrome/chromium firefox safari",
    "processor": "arm/arm64/aarch64 x86/x86_64/amd64/intel gpu cpu",
    "layer": "frontend backend",
    "side": "client server",
    "audience": """admin/administrator guest/anonymous/visitor customer/shopper staff/employee contractor
        partner vendor/supplier student teacher manager intern moderator viewer editor""",
    "plan": "free paid pro premium enterprise trial basic business wholesale retail",
    "exposure": "internal external public private",
    "region": "eu/europe/european usa/america/american uk/british asia/apac canada australia germany japan",
    "reach": "domestic international",
    "test level": "unit integration e2e smoke acceptance contract snapshot",
    "direction": "inbound/incoming/ingress outbound/outgoing/egress",
    "transfer": "upload download",
    "exchange": "import export",
    "stream": "input/stdin output/stdout stderr",
    "role": "primary secondary replica standby fallback",
    "bound": "minimum/min maximum/max",
    "hardness": "soft hard",
    "days": "weekday weekend holiday",
    "build": "debug release",
    "size of change": "major minor patch hotfix",
    "order": "first third fourth last",
    "warmth": "hot warm cold",
}
QUALIFIERS: dict[str, tuple[str, str]] = {
    stem(word): (kind, synonyms.partition("/")[0])
    for kind, members in _QUALIFIERS.items()
    for synonyms in members.split()
    for word in synonyms.split("/")
}

# A number after one of these names a thing; it does not measure one.
NUMBERED_THINGS = stems(
    """agent bay broker building camera case chapter cluster day disk dock example floor gate group host issue
    item lane layer lesson level line machine milestone module option part partition phase pool pr priority
    printer queue rack region replica ring room round rule runner scenario section segment server sev severity
    shard site slot sprint stage station step task team tenant ticket tier track wave week worker zone"""
)

_OPPOSITES = """
    enable on active activate / disable off inactive deactivate; true / false; tab / space;
    allow permit accept fine ok okay welcome / deny block reject forbid ban refuse; dark / light;
    require mandatory must compulsory need / optional skip; include / exclude omit ignore; single / double;
    manual manually hand / automatic automatically automate auto; open / close; public / private;
    synchronous synchronously sync inline / asynchronous asynchronously async background; squash / rebase;
    short brief concise terse / long detailed verbose thorough; upper uppercase / lower lowercase;
    keep retain / delete drop discard remove; parallel concurrently / serial serially sequential sequentially;
    ascending / descending; strict / lenient loose; show visible / hide hidden; static / dynamic;
    mutable writable / immutable readonly; commit track / gitignore untracked; eager eagerly / lazy lazily;
    flaky broken / stable fixed reliable; pin / float unpinned; relative / absolute; oldest / newest;
    share / separate dedicated; encrypt / plaintext unencrypted; formal / casual informal; lock / unlock;
    top / bottom; remember / forget
"""


def _opposites() -> dict[str, frozenset[str]]:
    found: dict[str, frozenset[str]] = {}
    for entry in _OPPOSITES.split(";"):
        left, right = map(stems, entry.split("/"))
        for these, those in ((left, right), (right, left)):
            for word in these:
                found[word] = found.get(word, frozenset()) | those
    return found


OPPOSITES = _opposites()
# These are too common to mean anything, unless one of them is all that differs.
SMALL_OPPOSITES = frozenset(
    frozenset(pair.split("/"))
    for pair in word_set("""before/after to/from and/or must/may must/can should/may all/some every/some
    over/under least/most more/less inside/outside on/off </> ≤/≥""")
)

# Before a word, each of these turns it into its opposite.
NEGATING_PREFIXES = ("non", "un", "dis", "anti", "mis", "de", "in", "im", "il", "ir")

# How much of its subject a statement covers. A plain plural covers all, so that class alone changes nothing.
ALL = "all"
_EXTENTS = {
    ALL: "all every each any always everything everyone",
    "most": "most many mostly usually often",
    "some": "some several certain sometimes occasionally partly partially",
    "few": "few rarely seldom",
    "only": "only solely exclusively",
}
EXTENTS = {word: extent for extent, words in _EXTENTS.items() for word in words.split()}

TRUTH_VALUES = stems("true false")

# One person or team at a time does this to a thing.
IN_CHARGE = stems("heads leads maintains owns")
# What these verbs take can be many things at once, so another object is an addition.
MANY_VALUED = stems(
    """accept attend call consume contain cover depend emit expose follow handle import include integrate know
    like listen notify offer provide publish send ship speak subscribe support talk track translate"""
)
# These speak of something that has one value at a time.
ONE_VALUED = stems(
    """cap default expire host lead limit live locate maintainer max maximum minimum only owner owns pin port
    prefer primary target threshold timeout ttl version"""
)
