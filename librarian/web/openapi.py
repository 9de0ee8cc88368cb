"""Adds to FastAPI's description what the guard does, which FastAPI cannot see."""

from collections.abc import Iterator
from typing import Any

from fastapi import FastAPI

from librarian.web import access
from librarian.web.errors import CODES

_SCHEMAS = "#/components/schemas/"
_ANYWHERE = (400, 401, 403, 404, 413, 422, 429, 500, 503)


class DescribedApp(FastAPI):
    def openapi(self) -> dict[str, Any]:
        if self.openapi_schema:
            return self.openapi_schema
        schema = super().openapi()
        shapes = schema["components"]["schemas"]
        schema["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        for path, operations in schema["paths"].items():
            for method, operation in operations.items():
                _guarded(operation, method.upper(), path)
                # A reply has every field, though its class gives some a default.
                for name in _reached(operation["responses"], shapes, set()):
                    if "properties" in shapes[name]:
                        shapes[name]["required"] = list(shapes[name]["properties"])
        for unused in ("HTTPValidationError", "ValidationError"):
            shapes.pop(unused, None)
        return schema


def _guarded(operation: dict[str, Any], method: str, path: str) -> None:
    public = access.is_public(path)
    statuses = (400, 403) if public else _ANYWHERE
    content = {"application/json": {"schema": {"$ref": f"{_SCHEMAS}Error"}}}
    operation["responses"] |= {str(s): {"description": CODES[s][1], "content": content} for s in statuses}
    operation["responses"] = dict(sorted(operation["responses"].items()))
    if not public:
        operation["security"] = [{"token": []}]
        operation["x-role"] = "agent" if (method, path) in access.FOR_AGENTS else "operator"


def _reached(part: Any, shapes: dict[str, Any], seen: set[str]) -> Iterator[str]:
    if isinstance(part, str) and (name := part.removeprefix(_SCHEMAS)) != part and name not in seen:
        seen.add(name)
        yield name
        yield from _reached(shapes[name], shapes, seen)
    elif isinstance(part, dict | list):
        for each in part.values() if isinstance(part, dict) else part:
            yield from _reached(each, shapes, seen)
