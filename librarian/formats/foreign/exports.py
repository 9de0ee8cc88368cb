"""Entries of the MCP reference memory server's knowledge graph, and of mem0's exports."""

from typing import Any

from librarian.formats.dates import times_of_rewritten
from librarian.formats.rows import field_key, type_if_known

# As `field_key` folds them: the Python client writes `user_id`, and the JavaScript one `userId`.
_MEM0_OWNERS = {"userid": "user", "agentid": "agent"}


def foreign_fields(entry: dict[str, Any]) -> list[dict[str, object]] | None:
    """The records in an entry, or None if it is from neither tool."""
    if isinstance(entry.get("observations"), list) and isinstance(entry.get("name"), str):
        return [_observation(entry, observation) for observation in entry["observations"]]
    if all(isinstance(entry.get(key), str) for key in ("from", "relationType", "to")):
        return [{"text": f"{entry['from']} {entry['relationType'].replace('_', ' ')} {entry['to']}"}]
    if "memory" in entry:
        folded = {field_key(name): value for name, value in entry.items()}
        if folded.keys() & {"hash", "metadata", *_MEM0_OWNERS}:
            return [_mem0(folded)]
    return None


def _observation(entity: dict[str, Any], observation: object) -> dict[str, object]:
    # An observation leaves its subject out ("Speaks Spanish"), so alone it would say nothing.
    if isinstance(observation, str) and observation.strip():
        observation = f"{entity['name']}: {observation.strip()}"
    return {"text": observation, "tags": [entity.get("entityType")]}


def _mem0(entry: dict[str, Any]) -> dict[str, object]:
    metadata = entry["metadata"] if isinstance(entry.get("metadata"), dict) else {}
    tags = [f"{label}:{entry[key]}" for key, label in _MEM0_OWNERS.items() if entry.get(key)]
    for given in (entry.get("categories"), metadata.get("tags")):
        tags += given if isinstance(given, list) else []
    kind = type_if_known(metadata.get("type")) or type_if_known(metadata.get("category"))
    times = times_of_rewritten(entry.get("createdat"), entry.get("updatedat"))
    return {"tags": tags, "type": kind, "pinned": metadata.get("pinned") is True, **entry, **times}
