"""Builds the slim package from the main one, so that the two cannot drift apart."""

import runpy
import tomllib
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from hatchling.metadata.plugin.interface import MetadataHookInterface

HERE = Path(__file__).resolve().parent
# A source distribution carries its own copy of the main package.
MAIN = HERE / "main" if (HERE / "main").is_dir() else HERE.parents[1]
PYPROJECT = tomllib.loads((MAIN / "pyproject.toml").read_text(encoding="utf-8"))
PACKAGES = PYPROJECT["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]


class Metadata(MetadataHookInterface):
    def update(self, metadata: dict[str, Any]) -> None:
        project = PYPROJECT["project"]
        needs, extras = project["dependencies"], project["optional-dependencies"]
        metadata["version"] = runpy.run_path(str(MAIN / "librarian" / "__init__.py"))["__version__"]
        metadata["dependencies"] = [each for each in needs if not each.startswith("sentence-transformers")]
        metadata["optional-dependencies"] = {name: each for name, each in extras.items() if name != "dev"}


class Code(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if self.target_name == "sdist":
            places = {name: f"main/{name}" for name in (*PACKAGES, "pyproject.toml", "LICENSE")}
        else:
            places = {name: name for name in PACKAGES}
            build_data["extra_metadata"][str(MAIN / "LICENSE")] = "LICENSE"
        build_data["force_include"] |= {str(MAIN / name): place for name, place in places.items()}
