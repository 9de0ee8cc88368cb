"""What can go wrong. No message quotes a memory or a reply."""


class ReasonerError(Exception):
    pass


class Unavailable(ReasonerError):
    """The server is down, slow or not allowed, or lacks the model. Asking again now is pointless."""


class Nonsense(ReasonerError):
    """The reply was not one of the labels."""
