"""Alembic's scripts. Each is named after its revision, which is a format of the store."""

from pathlib import Path

FOLDER = Path(__file__).parent
# The oldest first. Importing Alembic to list them would slow every command and hook.
FORMATS = sorted(script.stem for script in (FOLDER / "versions").iterdir() if script.suffix == ".py")
