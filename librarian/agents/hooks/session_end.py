"""The hook at a session's end, for which an agent waits about a second."""

from pathlib import Path

from librarian.agents.hooks.call import Call
from librarian.discovery import spool
from librarian.discovery.quotes import quotes_in
from librarian.discovery.transcripts import read_transcript

_MOST_BYTES = 16 * 1024**2  # the dream reads a longer transcript
_MOST_QUOTES = 50


def end_session(call: Call) -> None:
    path = Path(call.cwd, call.field("transcript_path")).expanduser()
    if not path.is_file():  # a session in which nothing was said has none
        return
    if path.stat().st_size > _MOST_BYTES:
        call.spool(spool.SEEN, {"transcript": str(path)})
        return
    for quote in quotes_in(read_transcript(path))[-_MOST_QUOTES:]:
        call.spool(spool.SEEN, {"quote": quote.text, "cue": quote.cue})
