"""Prints docs/settings.md, from the fields of `Settings` and the texts beneath them."""

import inspect
import re
from pathlib import Path
from typing import get_args

from hearth_common.settings import Adjustable, Settings

OPENING = """# Settings

<!-- Made by `make generated` from common/hearth_common/settings.py. -->

Hearth reads the environment, then a `.env` file in the folder it starts in. Every setting has a working
default, and an empty value means the default. `.env.example` is a starting point. A change takes a restart.

Where neither sets it, one that is marked † can be saved in the browser, under System › Settings
(`/v1/settings`). It goes into `settings.json` in `HEARTH_HOME`."""
CLOSING = """Compose sets all but the first two. It also reads `HEARTH_UID` and `HEARTH_GID`, the
user that the containers run as, which are 1000 by default. `HEARTH_SECRETS` names a folder of files that hold
settings, such as `hearth_secret`."""

_PART = re.compile(r'^    (?:# (?P<heading>.+)|(?P<name>\w+): .+|"""(?P<meaning>[\s\S]+?)""")$', re.MULTILINE)


def row(names: list[str], meaning: str) -> str:
    default = Settings.model_fields[names[0]].default
    shown = str(default).lower() if isinstance(default, bool) else default
    cells = (
        ", ".join(f"`HEARTH_{name.upper()}`" + " †" * (name in get_args(Adjustable)) for name in names),
        "" if default in (None, "") or isinstance(default, Path) else f"`{shown}`",
        " ".join(meaning.split()),
    )
    return f"| {' | '.join(cells)} |"


def main() -> None:
    names: list[str] = []
    print(OPENING)
    for part in _PART.finditer(inspect.getsource(Settings)):
        if part["heading"]:
            print(f"\n## {part['heading']}\n\n| Name | Default | Meaning |\n|---|---|---|")
        elif part["name"]:
            names.append(part["name"])
        elif names:
            print(row(names, part["meaning"]))
            names = []
    print(f"\n{CLOSING}")


main()
