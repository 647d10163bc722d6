"""Which paths are out of a model's reach, whatever it has been allowed."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from hearth_agent.workspace.path_spelling import match_existing_spelling
from hearth_common.errors import ForbiddenError, InvalidError
from hearth_common.settings import Settings

type Access = Literal["hidden", "read", "open"]

SECRET_NAME = re.compile(
    r"\.env(?!.*[._-](example|sample|template|dist)$)(rc|[._~-].*)?|.+\.(env|key|pem|p12|pfx|jks|kdbx|ppk)"
    r"|id_(rsa|dsa|ecdsa|ed25519)(_\w+)?|\.?(git-)?credentials|\.(netrc|pypirc|pgpass|htpasswd)"
    r"|\.?(credentials|secrets)\.(json|ya?ml|toml|ini|xml|csv|txt)",
    re.IGNORECASE,
)
SECRET_FOLDERS = (".ssh", ".gnupg", ".aws", ".azure", ".kube", ".password-store")
_SECRETS_AT_HOME = (
    *SECRET_FOLDERS,
    *(".netrc", ".npmrc", ".pypirc", ".pgpass", ".git-credentials", ".docker", ".mozilla", ".ollama"),
    *(".config/gcloud", ".config/gh", ".config/google-chrome", ".config/chromium", ".local/share/keyrings"),
    *(".cache/huggingface/token", "Library/Keychains", "Library/Cookies"),
)


class Boundaries:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.default_folder = settings.workspace or settings.home / "workspace"
        own = [settings.home, settings.access_folder, Path(".env"), os.environ.get("HEARTH_SECRETS")]
        hidden = [*filter(None, own), *(Path.home() / name for name in _SECRETS_AT_HOME), "/etc/shadow"]
        self.zones: dict[Path, Access] = {Path(each).resolve(): "hidden" for each in hidden}
        """The innermost one that holds a path decides."""
        self.zones |= {each: "read" for each in (settings.canon, settings.home / "skills") if each}
        self.zones.setdefault(self.default_folder, "open")
        self._folded = {str(zone).casefold(): access for zone, access in self.zones.items()}

    def access(self, path: Path) -> Access:
        """Of a resolved path. Letter case is ignored, as it is by some file systems."""
        if path.parts[1:2] in (("proc",), ("dev",)) and path.parts[2:3] != ("shm",):
            return "hidden"
        if any(part.casefold() in SECRET_FOLDERS for part in path.parts):
            return "hidden"
        if SECRET_NAME.fullmatch(path.name) and not os.path.isdir(path):
            return "hidden"
        zones = (self._folded.get(str(each).casefold()) for each in (path, *path.parents))
        return next(filter(None, zones), "open")

    def hides_entry(self, entry: os.DirEntry[str]) -> bool:
        """Quicker than `access`, for what is met in a folder that is not hidden."""
        if self._folded.get(entry.path.casefold()) == "hidden":
            return True
        if entry.name.casefold() in SECRET_FOLDERS:
            return True
        return bool(SECRET_NAME.fullmatch(entry.name)) and not entry.is_dir()

    def working_folder(self, given: str) -> Path:
        if "\0" in given or not (folder := Path(os.path.expanduser(given))).is_absolute():
            raise InvalidError(f"working_dir needs a full path, and {given!r} is not one.")
        self._settings.check_reachable(folder := Path(os.path.realpath(folder)))
        if folder != self.default_folder and not os.path.isdir(folder):
            raise InvalidError(f"The working directory {folder} is not a folder that exists.")
        if self.access(folder) == "hidden":
            raise InvalidError(f"{folder} holds secrets or Hearth's own data. Choose another directory.")
        return folder

    def workspace(self, folder: str | None) -> Workspace:
        return Workspace(Path(folder) if folder else self.default_folder, self)

    def check_reachable(self, path: Path) -> None:
        self._settings.check_reachable(path)


@dataclass(frozen=True)
class Workspace:
    root: Path
    boundaries: Boundaries

    def resolve(self, name: str) -> Path:
        if "\0" in name:
            raise InvalidError("A path cannot hold a zero byte.")
        return Path(os.path.realpath(self.root / os.path.expanduser(name)))

    def locate(self, name: str, *, writing: bool = False) -> Path:
        """Where a name really leads, through any links. It may be outside the working directory."""
        path = self.resolve(name)
        if not os.path.lexists(path):
            path = self.resolve(str(match_existing_spelling(self.root / os.path.expanduser(name))))
        access = self.boundaries.access(path)
        if access == "hidden" or (SECRET_NAME.fullmatch(os.path.basename(name)) and not os.path.isdir(path)):
            raise ForbiddenError(f"{name} is blocked: it may hold secrets, or is Hearth's own data.")
        if writing:
            if access == "read" or ".git" in map(str.casefold, path.parts):
                raise ForbiddenError(f"{name} may be read, but not written.")
            self.boundaries.check_reachable(path)
        return path

    def holds(self, path: Path) -> bool:
        return path.is_relative_to(self.root)

    def name_of(self, path: Path | str) -> str:
        """Fit to show: a file's name may hold bytes that are not text."""
        name = str(path).removeprefix(f"{self.root}{os.sep}") if str(path) != str(self.root) else "."
        return os.fsencode(name).decode(errors="replace")
