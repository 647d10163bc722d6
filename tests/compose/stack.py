"""A copy of the checkout under compose, with a home folder, a `.env` and a project name of its own."""

import json
import os
import secrets
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path

import httpx

from tests.support.hearth import CHECKOUT, HEARTH, Hearth, wait_for

NOT_COPIED = shutil.ignore_patterns(
    *(".git", ".env", ".venv", ".tools", ".*_cache", "node_modules", "tests", "*compose.override.y*ml")
)
WORKERS = 3
OWNER = (os.getuid(), os.getgid()) if os.getuid() else (1000, 1000)


class Stack:
    def __init__(self, folder):
        self.checkout = Path(shutil.copytree(CHECKOUT, folder / "checkout", ignore=NOT_COPIED))
        self.home = folder / "owner"
        self.home.mkdir()
        self.vault, self.projects = self.home / "Hearth/vault", self.home / "Hearth/projects"
        self.zone_file = Path("/etc/localtime")
        self.command = ["docker", "compose"]
        self.podman = None
        self.client = Hearth(folder / "client")
        inherited = {
            k: v for k, v in os.environ.items() if not k.startswith(("HEARTH_", "COMPOSE_", "XDG_D"))
        }
        self.environment = {"DOCKER_CONFIG": str(Path.home() / ".docker")} | inherited
        self.environment |= {"HOME": str(self.home), "COMPOSE_PROJECT_NAME": f"test-{secrets.token_hex(4)}"}

    def configure(self, **settings):
        settings |= {"port": self.client.settings["port"], "uid": OWNER[0], "gid": OWNER[1]}
        lines = (f"HEARTH_{name.upper()}={value}\n" for name, value in settings.items())
        (self.checkout / ".env").write_text("".join(lines))

    def compose(self, *arguments, stdin=subprocess.DEVNULL):
        result = self._run([*self.command, *arguments], self.checkout, stdin)
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout

    def hearth(self, *arguments):
        """The host's command, away from the `.env` and with no setting."""
        return self._run([*HEARTH, *arguments], self.home)

    def up(self):
        self.compose("up", "--detach", "--scale", f"worker={WORKERS}")
        try:
            wait_for(self._answers, 300, 0.5)
        except AssertionError as error:
            raise AssertionError(self.compose("logs")) from error
        token = (self.home / "Hearth/.access/gateway").read_text().split()[1]
        self.client.http.headers["authorization"] = f"Bearer {token}"

    def containers(self):
        """As `docker inspect` describes them, by service."""
        described = self._run(
            ["docker", "inspect", *self.compose("ps", "--all", "--quiet").split()], self.home
        )
        services = {}
        for container in json.loads(described.stdout):
            services.setdefault(container["Config"]["Labels"]["com.docker.compose.service"], []).append(
                container
            )
        return services

    def is_healthy(self, container):
        if self.podman:  # without systemd, it runs no check by itself
            return self.podman.run("healthcheck", "run", container["Id"], check=False).returncode == 0
        query = ["docker", "inspect", "--format={{.State.Health.Status}}", container["Id"]]
        return self._run(query, self.home).stdout.strip() == "healthy"

    def inside(self, service, *command):
        return self.compose("exec", "-T", service, *command).strip()

    def _answers(self):
        with suppress(httpx.TransportError):
            return self.client.get("/health")["status"] == "ok"

    def _run(self, command, folder, stdin=subprocess.DEVNULL):
        return subprocess.run(
            command,
            cwd=folder,
            env=self.environment,
            stdin=stdin,
            capture_output=True,
            text=True,
        )
