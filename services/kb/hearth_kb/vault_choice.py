"""Which folder is the vault. The newer choice wins: one made here lasts until HEARTH_VAULT is changed."""

from contextlib import suppress
from pathlib import Path

import platformdirs
from pydantic import BaseModel, ValidationError

from hearth_common.database import Database
from hearth_common.errors import ConflictError, InvalidError
from hearth_common.settings import Settings
from hearth_common.wire.kb import VaultPlace


class _ObsidianVault(BaseModel):
    path: Path


class _ObsidianConfig(BaseModel):
    vaults: dict[str, _ObsidianVault]


class VaultChoice:
    def __init__(self, settings: Settings, database: Database) -> None:
        self._settings = settings
        self._database = database
        self._setting = str(settings.vault or "")
        self._own = settings.home / "vault"
        rows = database.query("SELECT path FROM chosen_vault WHERE setting = ?", self._setting)
        self.folder = Path(rows[0][0]) if rows else settings.vault or self._own
        if self.folder == self._own:  # a folder that the owner named is never made up: it may be a typo
            self._own.mkdir(exist_ok=True)

    def place(self) -> VaultPlace:
        return VaultPlace(
            path=str(self.folder),
            own=self.folder == self._own,
            changeable=not self._settings.in_container,
            known=[str(each) for each in _known_to_obsidian() if each != self.folder],
        )

    def checked(self, given: str | None) -> Path:
        if self._settings.in_container:
            raise ConflictError("Under compose, set HEARTH_VAULT in .env and run `docker compose up` again.")
        if given is None:
            self._own.mkdir(exist_ok=True)
            return self._own
        with suppress(OSError, ValueError, RuntimeError):
            if (folder := Path(given.strip().strip("\"'")).expanduser()).is_absolute() and folder.is_dir():
                return self._apart(folder.resolve())
        raise InvalidError(f"{given} is not the full path of a folder that exists.")

    def keep(self, folder: Path) -> None:
        with self._database.transaction() as connection:
            connection.execute("DELETE FROM chosen_vault")
            connection.execute("INSERT INTO chosen_vault VALUES (?, ?)", (str(folder), self._setting))
        self.folder = folder

    def _apart(self, folder: Path) -> Path:
        """Client tokens read the vault, and Hearth writes into it."""
        home, canon = self._settings.home, self._settings.canon
        if home.is_relative_to(folder) or Path.home().is_relative_to(folder):
            raise InvalidError(f"{folder} holds far more than notes. Choose the folder that Obsidian opens.")
        if folder != self._own and (folder.is_relative_to(home) or (canon and folder.is_relative_to(canon))):
            raise InvalidError(f"{folder} is in canon or in Hearth's own data. Choose another folder.")
        return folder


def _known_to_obsidian() -> list[Path]:
    file = platformdirs.user_config_path("obsidian", appauthor=False, roaming=True) / "obsidian.json"
    with suppress(OSError, ValidationError):
        vaults = _ObsidianConfig.model_validate_json(file.read_bytes()).vaults.values()
        return [each.path for each in vaults if each.path.is_dir()]
    return []
