"""A Hearth of its own for one model. Of the owner's, it takes only how the models are run."""

import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import get_args

from hearth_cli import background
from hearth_cli.connection import Connection
from hearth_common import prompts
from hearth_common.errors import UnavailableError
from hearth_common.place import PREFIX, Place
from hearth_common.settings import Settings
from hearth_common.wire.modelmgr import Role

TAKEN_OVER = (
    "ollama_url",
    "embed_model",
    "allow_remote_models",
    "model_memory_gb",
    "num_ctx",
    "think",
    "turn_policy",
    "plan_from_steps",
)


@contextmanager
def scratch_hearth(settings: Settings, model: str, own_prompts: Path) -> Iterator[tuple[Connection, Path]]:
    """Yields it with its vault. The model has every role."""
    with tempfile.TemporaryDirectory(prefix="hearth-eval-", ignore_cleanup_errors=True) as folder:
        home = Path(folder).resolve()
        (home / prompts.FOLDER).mkdir()
        for file in own_prompts.glob("*.toml"):
            file.copy_into(home / prompts.FOLDER)
        chosen = {name: getattr(settings, name) for name in TAKEN_OVER} | {"port": 0, "index_note": False}
        chosen |= {"access_folder": home} | {f"{role}_model": model for role in get_args(Role)}
        variables = {name: value for name, value in os.environ.items() if not name.upper().startswith(PREFIX)}
        variables |= {
            PREFIX + name.upper(): str(value) for name, value in chosen.items() if value is not None
        }
        place = Place(home, home, None)
        hearth = Connection(*background.spawn(place, variables))
        try:
            _wait_until_ready(hearth)
            yield hearth, home / "vault"
        finally:
            background.stop(place)


def _wait_until_ready(hearth: Connection) -> None:
    while (state := hearth.call("GET", "/v1/modelmgr"))["status"] == "starting":
        time.sleep(background.POLL_SECONDS)
    if state["status"] != "ok":
        raise UnavailableError(next(iter(state["problems"]), "The model cannot be used."))
