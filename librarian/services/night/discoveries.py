"""Takes in what the hooks left, and proposes memories from it and from transcripts."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from functools import cache
from pathlib import Path

from sqlalchemy import Connection, func, select

from librarian.agent_files.projects import project_of
from librarian.discovery import injections, novelty, spool
from librarian.discovery.candidates import Entry, Place, Said, candidates_in, quoted
from librarian.discovery.observations import Candidate
from librarian.discovery.quotes import quotes_in
from librarian.discovery.transcripts import read_transcript
from librarian.domain.errors import BadInput, ModelUnavailable
from librarian.domain.fields import check_scope, check_storable
from librarian.domain.memory import GLOBAL
from librarian.domain.pairs import Label, Tier
from librarian.domain.plan import Filing
from librarian.domain.proposal import Proposal
from librarian.dream.pairs.examiner import Examiner
from librarian.dream.priority import ranked
from librarian.nlp.centred import CentredEmbedder
from librarian.services.context import Context
from librarian.services.purged_texts import recogniser
from librarian.settings import ReasonerSettings
from librarian.store.changes import erase
from librarian.store.db.model_cache import StoredCache
from librarian.store.files import tracked
from librarian.store.memories.queries import USE
from librarian.store.memories.reader import MemoryReader
from librarian.store.queue import enqueue
from librarian.store.queue.reader import QueueReader
from librarian.store.sql import batches
from librarian.store.tables import memories, proposals, uses
from librarian.store.writer import Writer

_NIGHT = timedelta(hours=20)  # a little under a day, since no two dreams start at the same second
_MOST_REFLECTED = 20
_NEAR, _NEAREST = 0.6, 3  # the cosine from which a neighbour is put to the judge, and how many are
_p = proposals.c


class Spooled:
    """The spool as a dream found it. Reading consumes nothing, so a dry run or a crash loses nothing."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._now = context.now()
        self._home = str(context.home)
        seen = list(spool.entries(self._home, spool.SEEN, self._now))
        used = list(spool.entries(self._home, spool.USED, self._now))
        place_of = _places(context, seen)
        days = {(str(entry.get("cwd")), at.date()): at for at, entry in (*seen, *used)}
        self._activity = [(place_of(cwd).scope, at) for (cwd, _), at in days.items()]
        self._checkouts = set(_checkouts({place_of(cwd) for cwd, _ in days}))
        lists = ((at, entry.get("memories")) for at, entry in used)
        self._uses = Counter((str(uid), at) for at, uids in lists if isinstance(uids, list) for uid in uids)
        self._candidates = candidates_in(seen, place_of) if context.settings.discovery.enabled else []

    def __bool__(self) -> bool:
        return bool(self._activity)

    def record(self, reader: MemoryReader, writer: Writer) -> None:
        note_uses(reader, writer, self._uses)
        for scope, at in self._activity:
            writer.note_activity([scope], at)
        tracked.note_checkouts(writer.connection, self._checkouts)

    def filings(self) -> list[Filing]:
        """Without the embedder the candidates wait: the pass says that it is missing, and is retried."""
        if self._candidates:
            with self._context.database.read() as connection:
                filed = dreamt_up_since(connection, self._now - _NIGHT)
            with suppress(ModelUnavailable):
                room = self._context.settings.discovery.nightly - filed
                return [Filing(proposal) for proposal in _new(self._context, self._candidates, room)]
        return []

    def expire(self) -> None:
        """After the commit. Yesterday's uses stay, in case a hook was still writing them at midnight."""
        with suppress(OSError):
            spool.expire(self._home, spool.SEEN, self._now)
            spool.expire(self._home, spool.USED, self._now, days=1)
            spool.expire(self._home, spool.GIVEN, self._now)
            with self._context.database.read() as connection:
                purged = erase.purged_uids(connection)
            if purged:  # a teammate's purge cannot reach this home
                injections.erase(self._home, purged)


def reflect(context: Context, transcript: Path, scope: str | None, dry_run: bool) -> list[Proposal]:
    scope, place_of = scope and check_scope(scope), _places(context, ())
    quotes = quotes_in(read_transcript(transcript))
    context.database.open()
    said = (Said(scope or (place_of(q.cwd).scope if q.cwd else GLOBAL), "", q) for q in quotes)
    with context.database.explaining(), context.database.dream_lock():  # a dream may propose the same
        proposals = _new(context, quoted(said), _MOST_REFLECTED)
        if dry_run:
            return proposals
        with context.write() as (_, writer):
            return enqueue.file_proposals(writer.connection, [*map(Filing, proposals)], None, writer.now)


def _checkouts(places: Iterable[Place]) -> Iterator[tuple[str, str]]:
    """Each repository that an agent worked in, after its scope."""
    for place in (place for place in places if place.scope != GLOBAL):
        with suppress(OSError, BadInput):
            if (project := project_of(Path(place.root))).in_git:
                yield place.scope, check_storable(str(project.identity), "the folder")


def _places(context: Context, seen: Iterable[Entry]) -> Callable[[str], Place]:
    identities = {str(entry["root"]): str(entry.get("identity")) for _, entry in seen if "root" in entry}

    @cache
    def place_of(cwd: str) -> Place:
        folder = Path(cwd.replace("\0", ""))
        try:
            project = project_of(folder)
        except (OSError, ValueError, RuntimeError):  # one odd line must not fail a month of dreams
            return Place(GLOBAL, cwd)
        if not project.in_git:  # it may be a worktree that has gone, or a folder below the session's own
            for root in (f for f in (folder, *folder.parents) if str(f) in identities and f != Path.home()):
                project = replace(project, root=root, identity=Path(identities[str(root)]))
                break
        # As the agent spelt it, which may be through a link.
        root = next((f for f in (folder, *folder.parents) if f.resolve() == project.root), project.root)
        with context.database.plain(context.policy, context.now()) as plain:
            return Place(plain.scope_of(project.identity), str(root))

    return place_of


def _new(context: Context, candidates: Sequence[Candidate], most: int) -> list[Proposal]:
    is_purged = recogniser(context)
    with context.read() as reader:
        known = known_texts(reader.connection, {GLOBAL, *(each.scope for each in candidates)})
        proposed = QueueReader(reader).fingerprints()
    allowed = (each for each in candidates if not is_purged(each.text))
    return [*map(ranked, novelty.choose(allowed, known, proposed, _judge(context), most))]


def _judge(context: Context) -> novelty.SaysAgain:
    """Nearness alone would hide the quotes that matter most: those that contradict a memory."""
    models, cached = context.settings.models, StoredCache(context.database)
    cheap = {"models": models.model_copy(update={"nli": "off"}), "reasoner": ReasonerSettings()}
    embedder = CentredEmbedder(models.embedder, cached)
    examiner = Examiner(context.settings.model_copy(update=cheap), cached)

    def says_again(text: str, others: Sequence[str]) -> bool:
        if not (others := sorted(set(others))):
            return False
        vectors = embedder.vectors([text, *others])
        cosines = vectors[1:] @ vectors[0]
        near = [
            (others[at], text) for at in cosines.argsort(kind="stable")[-_NEAREST:] if cosines[at] >= _NEAR
        ]
        verdicts = examiner.classify(near) if near else ()
        return any(v.label is Label.DUPLICATE and v.tier is Tier.LIKELY for v in verdicts)

    return says_again


def known_texts(connection: Connection, scopes: Collection[str]) -> list[tuple[str, str]]:
    """With their scopes: every memory, retired or not, and every memory that was ever proposed."""
    stored = select(memories.c.scope, memories.c.text).where(memories.c.scope.in_(scopes))
    drafts = select(_p.scope, _p.draft).where(_p.scope.in_(scopes), _p.draft.is_not(None))
    return [
        *((scope, text) for scope, text in connection.execute(stored)),
        *((scope, draft["text"]) for scope, draft in connection.execute(drafts)),
    ]


def dreamt_up_since(connection: Connection, since: datetime) -> int:
    query = select(func.count()).where(_p.draft.is_not(None), _p.dream_id.is_not(None), _p.filed_at > since)
    return connection.scalar(query) or 0


def note_uses(reader: MemoryReader, writer: Writer, used: Counter[tuple[str, datetime]]) -> None:
    """By uid and time. Those that are stored already are left, so the same spool can be taken in twice."""
    numbers: dict[str, int] = {}
    stored: Counter[tuple[str, datetime]] = Counter()
    for batch in batches({uid for uid, _ in used}):
        live = (memories.c.uid.in_(batch), memories.c.purged_by.is_(None))
        named = select(*memories.c["uid", "id"]).where(*live)
        numbers |= {row.uid: row.id for row in reader.connection.execute(named)}
        query = select(memories.c.uid, uses.c.at).join(uses).where(*live, uses.c.kind == USE)
        stored.update((uid, at) for uid, at in reader.connection.execute(query))
    found = reader.by_number(numbers.values())
    for (uid, at), times in (used - stored).items():
        if uid in numbers:
            writer.note_use([found[numbers[uid]]] * times, at)
