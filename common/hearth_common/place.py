"""The settings that lead a client to its Hearth. They are read without pydantic, which is slow to load."""

import hmac
import os
from dataclasses import dataclass
from pathlib import Path

import platformdirs
from dotenv import dotenv_values

from hearth_common.errors import InvalidError

PREFIX, ENV_FILE, ENV_ENCODING = "HEARTH_", ".env", "utf-8-sig"
NOT_UTF_8 = "The .env file in this folder is not UTF-8. Save it again as UTF-8."
DEFAULT_HOME = platformdirs.user_data_path("hearth", appauthor=False)
DEFAULT_ACCESS_FOLDER = Path.home() / "Hearth" / ".access"
CHALLENGE_HEADER, PROOF_HEADER = "hearth-challenge", "hearth-proof"


@dataclass(frozen=True)
class Place:
    home: Path
    access_folder: Path
    token: str | None


def in_env_file() -> dict[str, str]:
    """Hearth's variables, by their names without the prefix."""
    try:
        return _own(dotenv_values(ENV_FILE, encoding=ENV_ENCODING))
    except UnicodeDecodeError as error:
        raise InvalidError(NOT_UTF_8) from error


def variables() -> dict[str, str]:
    return in_env_file() | _own({**os.environ})


def read_place() -> Place:
    given = variables()
    home, access = given.get("HOME", DEFAULT_HOME), given.get("ACCESS_FOLDER", DEFAULT_ACCESS_FOLDER)
    return Place(Path(home).expanduser().resolve(), Path(access).expanduser().resolve(), given.get("TOKEN"))


def proof_of(token: str, challenge: str) -> str:
    """Shows that the gateway knows the owner's token, before a client sends it."""
    return hmac.new(token.encode(), challenge.encode(), "sha256").hexdigest()


def _own(values: dict[str, str | None]) -> dict[str, str]:
    return {
        name.upper().removeprefix(PREFIX): value
        for name, value in values.items()
        if value and name.upper().startswith(PREFIX)
    }
