import pickle
from dataclasses import FrozenInstanceError

import pytest

from librarian.domain.memory import Memory
from librarian.store.memories.reader import quick


def test_a_quickly_made_value_is_like_any_other():
    made, usual = (kind(id="m1", text="Use tabs.", pinned=True) for kind in (quick(Memory), Memory))
    assert type(made) is Memory and {made} == {usual} == {pickle.loads(pickle.dumps(made))}
    with pytest.raises(FrozenInstanceError):
        made.text = "Use spaces."
    with pytest.raises(TypeError, match="text"):
        quick(Memory)(id="m1")
