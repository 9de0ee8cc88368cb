from datetime import timedelta

import pytest

from librarian.discovery import spool

pytestmark = pytest.mark.slow


def test_every_run_is_counted_and_a_hooks_words_are_shown_as_they_were(visit, library, say, home, clock):
    (id,) = say("Sign no release.")
    with library._context.read() as reader:
        (uid,) = reader.connection.exec_driver_sql("SELECT uid FROM memories").one()
    for n in range(204):
        library.agent.observe([{"tool_name": "Bash", "tool_input": {}}], cwd="/shop", conversation=str(n))
    lines = [["<librarian-memories>", ""], [f"- [{id}] Sign <b>every</b> release.", uid]]
    entry = spool.place("last", "/shop") | {"lines": lines}
    spool.append(str(home), spool.GIVEN, clock() + timedelta(minutes=1), entry)
    operator = visit().sign_in()
    operator.press("6")
    operator.sees("205 runs")
    operator.sees(f"<librarian-memories>\n- [{id}] Sign <b>every</b> release.", ".printed")
    operator.sees("Sign <b>every</b> release.", ".tie")
    assert operator.spills() == []
