"""Puts any embedder's cosines on the scale that the judge was fitted on, where strangers are near zero."""

from collections.abc import Sequence

import numpy as np

from librarian.nlp.embedder import DEFAULT_EMBEDDER, Vectors
from librarian.nlp.vectors import CachedEmbedder
from librarian.nlp.workers import ALONE, Crew

# Notes with nothing in common. What their vectors share is the model's own bias.
_STRANGERS = (
    "The scheduler retries a failed job twice.",
    "Use two spaces in YAML files.",
    "Invoices go out on the last working day.",
    "The user is allergic to long meetings.",
    "`src/render.c` draws each frame.",
    "Certificates expire in March.",
    "Never log a password.",
    "Our mascot is an otter.",
    "The map tiles come from a public server.",
    "Run the formatter before you push.",
    "Customers in Chile pay by bank transfer.",
    "A dropped packet is sent again.",
    "The gym closes early on Sundays.",
    "Training stops when the loss is flat.",
    "Buttons have rounded corners.",
    "Ask the legal team about licences.",
)
_CROWDED = 0.25  # the mean cosine of strangers: 0.05 for MiniLM, 0.8 for E5


class CentredEmbedder(CachedEmbedder):
    def vectors(self, texts: Sequence[str], crew: Crew = ALONE) -> Vectors:
        vectors = super().vectors(texts, crew)
        if self.name == DEFAULT_EMBEDDER or not texts:
            return vectors
        embedded, bias = self.embedded, super().vectors(_STRANGERS, crew).mean(axis=0)
        self.embedded = embedded  # the count is of memories, so the strangers are left out
        if bias @ bias < _CROWDED:
            return vectors
        centred: Vectors = vectors - bias
        centred /= np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-12)
        return centred
