"""What the Queue tab says when there is no proposal to show: what is left, and the next key or command."""

from collections.abc import Iterator

from librarian.domain.phrases import minute
from librarian.domain.text import counted
from review_tui.agenda import MORNING, Agenda
from review_tui.desk import Desk


def ending(desk: Desk, agenda: Agenda) -> Iterator[str]:
    """A title, then sentences for `guide`."""
    status = desk.library.status()
    if not (agenda.ids or any(status.memories.values())):
        yield "No memories yet"
        yield "Bring yours in with `librarian import PATH`, then run `librarian dream`."
        yield "To look around first: `librarian demo`. <quit> quits."
        return
    if not agenda.ids and agenda.where != MORNING:
        yield "Nothing matches"
    elif agenda.waiting or agenda.unlisted or agenda.where != MORNING:
        yield "The end of this list"
    else:
        yield "The queue is clear" if status.last_dream else "No dream yet"
    if tally := desk.journal.tally():
        yield f"This morning: {tally}."
        yield ""
    if agenda.waiting:
        yield f"<relist>  lists the {counted(len(agenda.waiting), 'proposal')} that you passed over"
    if agenda.unlisted:
        yield f"<more>  shows {counted(len(agenda.unlisted), 'more proposal')}"
    if agenda.where != MORNING:
        yield "<clear>  clears the filter"
    aside = [(status.doubtful, "doubtful proposal"), (status.snoozed, "snoozed proposal")]
    if any(count for count, _ in aside):
        yield "<filter>  shows " + " or ".join(counted(count, name) for count, name in aside if count)
    if status.last_dream and status.last_dream.applied:
        yield f"<history>  shows the {counted(status.last_dream.applied, 'change')} that the last dream made"
    yield "<quit>  quits"
    yield ""
    if status.next_dream > desk.library.now():
        yield f"The next dream is due at {minute(status.next_dream)}. `librarian dream` runs one now."
    else:
        yield "A dream is due: run `librarian dream`, or set up `librarian schedule`."
