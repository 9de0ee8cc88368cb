import numpy as np
import pytest

from librarian.nlp.vectors import CachedEmbedder
from librarian.store.db.model_cache import StoredCache
from librarian.text.strings import digest


@pytest.mark.parametrize(
    "wanted", [[7, 3, 7], [9, 1, 5, 2], [*range(38, 4, -1), 20]], ids=["few", "parts", "most"]
)
def test_each_text_gets_its_own_models_vector_however_the_cache_is_read(library, monkeypatch, wanted):
    monkeypatch.setattr("librarian.store.db.model_cache._AT_ONCE", 3)
    cache = StoredCache(library._context.database)
    for model, sign in (("earlier", -1), ("ours", 1), ("later", -1)):
        cache.save_vectors(model, {digest(str(n)): np.float32([sign, n]).tobytes() for n in range(40)})
    assert CachedEmbedder("ours", cache).vectors(list(map(str, wanted))).tolist() == [[1, n] for n in wanted]
