"""The modelmgr service in the test's process, called over HTTP as the agent calls it."""

import json
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Self

from fastapi.testclient import TestClient

from hearth_common.clients import Peers
from hearth_common.settings import Settings
from hearth_modelmgr.app import create_app
from tests.support.scripted_ollama import ScriptedOllama

type Json = dict[str, Any]

SECRET = "s" * 32


class ModelManager:
    def __init__(self, home: Path, ollama: ScriptedOllama) -> None:
        self.home = home
        self.settings: Json = {
            "ollama_url": ollama.url,
            "chat_model": "test:1b",
            "embed_model": "ollama:embed",
            "model_memory_gb": 64,
            "turn_policy": "native",
        }
        self._exit_stack = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._exit_stack.close()

    def start(self, **settings: object) -> Self:
        """Starts or restarts the service, with `settings` added to the previous ones."""
        self._exit_stack.close()
        self.settings |= settings
        app = create_app(Settings(_env_file=None, home=self.home, **self.settings), Peers({}, SECRET))
        client = TestClient(app, headers={"authorization": f"Bearer {SECRET}"})
        self.http = self._exit_stack.enter_context(client)
        self.http.get("/api/role", params={"role": "chat"})  # blocks until start-up has finished
        return self

    def send_chat(self, messages: list[Json] | None = None, role: str = "chat", **fields: object) -> Json:
        """Returns the last chunk of the reply."""
        body = {"model": role, "messages": messages or [{"role": "user", "content": "Hi"}], **fields}
        return json.loads(self.http.post("/api/chat", json=body).raise_for_status().text.splitlines()[-1])

    def get_role(self, role: str = "chat") -> Json:
        return self.http.get("/api/role", params={"role": role}).raise_for_status().json()

    def get_state(self) -> Json:
        return self.http.get("/v1/modelmgr").raise_for_status().json()

    def get_model(self, name: str = "test:1b") -> Json:
        return next(model for model in self.get_state()["models"] if model["name"] == name)
