"""What an agent's own files cost it at every start, in estimated tokens."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class FileCost:
    path: str
    tokens: int
    tokens_cut: int  # past the agent's limit, and so not among `tokens`


@dataclass(frozen=True, kw_only=True)
class StartCost:
    agent: str
    title: str
    scope: str | None  # None: what it loads wherever it starts. A project's figure includes that.
    tokens: int
    tokens_cut: int
    tokens_of_descriptions: int  # of its skills, commands and subagents; they are among `tokens`
    files: tuple[FileCost, ...]  # the largest first
