"""Each service's prompts are a TOML file. The owner overrides any of them in a file of the data folder."""

import logging
import tomllib
from importlib.resources import files
from pathlib import Path
from string import Formatter
from typing import Any

from hearth_common.errors import InvalidError
from hearth_common.place import read_place

FOLDER = "prompts"
FILES = {
    "chat.toml": ("hearth_agent", "prompts.toml"),
    "specialists.toml": ("hearth_agent", "planning/specialists.toml"),
    "memory.toml": ("hearth_memory", "facts/prompts.toml"),
    "notes.toml": ("hearth_kb", "prompts.toml"),
}
"""By the name of the owner's file, the package and the file that it overrides."""

ignored_overrides: list[str] = []
"""A message for each override of this process whose key does not exist."""

log = logging.getLogger(__name__)

_RAGGED_KEYS = ("action_examples",)  # their rows may have any length
_HOW_TO = "# Remove the `# ` from each line of a prompt to override it. Keep its {placeholders}.\n\n"


def load_prompts(name: str) -> dict[str, Any]:
    """Once, as the service is imported: a session's prompt must not change under it."""
    folder = read_place().home / FOLDER
    return _merged(tomllib.loads(_shipped(name)), overrides(name, folder), f"{folder / name}:")


def overrides(name: str, folder: Path) -> dict[str, Any]:
    try:
        return tomllib.loads((folder / name).read_text(encoding="utf-8-sig"))
    except FileNotFoundError, NotADirectoryError:
        return {}
    except ValueError as error:
        raise InvalidError(f"{folder / name} is not TOML in UTF-8: {error}.") from error


def template_for(name: str) -> str:
    """It overrides nothing, so that a later Hearth's prompts hold wherever the owner has changed none."""
    lines = _shipped(name).splitlines()
    return _HOW_TO + "".join(f"{line}\n" if not line or line[0] == "[" else f"# {line}\n" for line in lines)


def _shipped(name: str) -> str:
    package, file = FILES[name]
    return files(package).joinpath(file).read_text(encoding="utf-8")


def _merged(shipped: dict[str, Any], own: dict[str, Any], where: str) -> dict[str, Any]:
    merged = dict(shipped)
    for key, value in own.items():
        if key not in shipped:
            message = f"{where} there is no prompt `{key}`, so it is ignored. "
            message += "`hearth eval prompts FOLDER` lists the prompts."
            ignored_overrides.append(message)
            log.warning(message)
            continue
        usual = shipped[key]
        if isinstance(usual, dict) and isinstance(value, dict):
            value = _merged(usual, value, f"{where} in [{key}],")
        elif key in _RAGGED_KEYS:
            if not (isinstance(value, list) and all(_shape(row) == "a list of text" for row in value)):
                raise InvalidError(f"{where} `{key}` must be a list of lists of text.")
        elif _shape(usual) != _shape(value):
            raise InvalidError(f"{where} `{key}` must be {_shape(usual)}.")
        elif isinstance(usual, str) and (needed := _placeholders(usual)) and needed != _placeholders(value):
            raise InvalidError(
                f"{where} `{key}` must have {' and '.join(sorted(needed))}, and no other braces."
            )
        merged[key] = value
    return merged


def _shape(value: object) -> str:
    if not isinstance(value, list):
        return "text" if isinstance(value, str) else "a table" if isinstance(value, dict) else "a value"
    each = {
        f"{_shape(item)}, {len(item)} to a row" if isinstance(item, list) else _shape(item) for item in value
    }
    return f"a list of {' or '.join(sorted(each))}"


def _placeholders(text: str) -> set[str]:
    try:
        parts = [(name, form, how) for _, name, form, how in Formatter().parse(text) if name is not None]
    except ValueError:
        return set()
    return {f"{{{name}{f'!{how}' if how else ''}{f':{form}' if form else ''}}}" for name, form, how in parts}
