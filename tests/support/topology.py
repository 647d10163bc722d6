"""The compose file's services as separate processes, with its commands and environment."""

import os
import re
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

from tests.support import refining
from tests.support.hearth import HEARTH, Hearth, free_port, wait_for
from tests.support.scripted_ollama import ScriptedOllama
from tests.support.stores import COMPOSE, qdrant_server, redis_server

SERVICES = ["relay", "modelmgr", "memory", "kb", "agent", "voice", "gateway", "worker"]


class Topology:
    def __init__(self, folder, ollama):
        self.folder, self.ollama = folder, ollama
        self.ports = {name: free_port() for name in COMPOSE}
        self.hearth = Hearth(folder, port=self.ports["gateway"], access_folder=folder / "Hearth/.access")
        self.vault = folder / "Hearth/vault"
        self.processes, self.stores = {}, {"redis": ExitStack(), "qdrant": ExitStack()}
        chosen = {
            "ollama_url": ollama.url,
            "chat_model": "test:1b",
            "turn_policy": "native",
            "embed_model": "ollama:embed",
        }
        chosen |= {"uid": os.getuid(), "gid": os.getgid(), **refining.SETTINGS}
        self.dot_env = {f"HEARTH_{name.upper()}": value for name, value in chosen.items()} | {"HOME": folder}

    def up(self):
        for name in (
            "data",
            "secrets",
            "relay",
            "volumes",
            *(f"Hearth/{n}" for n in ("vault", "canon", "workspace", "projects", ".access")),
        ):
            (self.folder / name).mkdir(parents=True)
        assert self.start("prepare").wait() == 0, self.output("prepare")
        for name in self.stores:
            self.restart_store(name)
        for name in SERVICES:
            self.start(name)
        self.hearth.process = self.processes["gateway"][0]
        wait_for(lambda: self.hearth.health() == "ok", 60)
        self.hearth.http.headers["authorization"] = f"Bearer {(self.folder / 'data/token').read_text()}"

    def down(self):
        for name in list(self.processes):
            self.kill(name)
        for stack in self.stores.values():
            stack.close()
        self.hearth.http.close()

    def start(self, name):
        service = COMPOSE[name]
        environment = {key: value for key, value in os.environ.items() if not key.startswith("HEARTH_")}
        environment |= {key: self._local(value) for key, value in service["environment"].items()}
        environment |= {
            "HEARTH_HOST": "127.0.0.1",
            "HEARTH_PORT": str(self.ports[name]),
            "HEARTH_IN_CONTAINER": "true",
        }
        with (self.folder / f"{name}.log").open("a") as log:
            command = [*HEARTH, *map(self._local, service["command"][1:])]
            process = subprocess.Popen(command, cwd=self.folder, env=environment, stdout=log, stderr=log)
        self.processes.setdefault(name, []).append(process)
        return process

    def kill(self, name):
        for process in self.processes.pop(name):
            process.kill()
            process.wait()

    def restart_store(self, name):
        """It comes back empty."""
        self.stores[name].close()
        if name == "redis":
            password = (self.folder / "secrets/hearth_redis_password").read_text()
            self.redis = self.stores[name].enter_context(redis_server(self.ports[name], password))
        else:
            key = (self.folder / "secrets/hearth_qdrant_api_key").read_text()
            self.stores[name].enter_context(qdrant_server(key, self.ports[name]))

    def output(self, name):
        return (self.folder / f"{name}.log").read_text()

    def _local(self, value):
        """Variables filled in as compose does, volumes as folders, and host names as loopback ports."""
        value = re.sub(
            r"^/(data|secrets|relay|models|volumes)", lambda found: f"{self.folder}{found[0]}", str(value)
        )
        while found := re.search(r"\$\{(\w+)(?::-([^${}]*))?\}", value):
            value = value.replace(found[0], str(self.dot_env.get(found[1], found[2])))
        return re.sub(r"//([a-z]+):\d+", lambda found: f"//127.0.0.1:{self.ports[found[1]]}", value)


@contextmanager
def running_topology():
    # A short path, because it holds a Unix socket.
    with tempfile.TemporaryDirectory() as folder, ScriptedOllama() as ollama:
        refining.install(ollama)
        topology = Topology(Path(folder).resolve(), ollama)
        try:
            topology.up()
            yield topology
        finally:
            topology.down()
