"""Two texts in, a label out, from a local Ollama model. It labels; it never writes."""

from reasoner.client import Reasoner
from reasoner.errors import Nonsense, ReasonerError, Unavailable
from reasoner.prompt import LABELS

__all__ = ["LABELS", "Nonsense", "Reasoner", "ReasonerError", "Unavailable"]
