"""Podman in place of a Docker engine. It pulls no image, and has a store and a network of its own."""

import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.support.hearth import wait_for
from tests.support.real_ollama import CACHE

STORE = CACHE / "podman"
BASE, NODE, IMAGE = (f"localhost/hearth-test-{name}" for name in ("base", "node", "image"))
PACKAGES = "podman runc netavark aardvark-dns catatonit iptables iproute2 debootstrap"
PROGRAMS = ("podman", "runc", "iptables", "ip", "debootstrap", "docker", "node", "npm")
CERTIFICATES = "/etc/ssl/certs"
DOWNLOAD_VARIABLES = (
    "SSL_CERT_FILE",
    "PIP_CERT",
    "NODE_EXTRA_CA_CERTS",
    "PIP_INDEX_URL",
    "UV_DEFAULT_INDEX",
    "NPM_CONFIG_REGISTRY",
)
CONFIGURATION = {
    "CONTAINERS_CONF": f"""
        [containers]
        default_ulimits = []
        log_driver = "k8s-file"
        [engine]
        runtime = "runc"
        cgroup_manager = "cgroupfs"
        events_logger = "file"
        tmp_dir = "{STORE}/tmp"
        [network]
        network_backend = "netavark"
        network_config_dir = "{STORE}/networks"
    """,
    "CONTAINERS_STORAGE_CONF": f"""
        [storage]
        driver = "overlay"
        graphroot = "{STORE}/images"
        runroot = "/run/hearth-tests"
    """,
}


class Podman:
    def __init__(self):
        self.compose = shutil.which("docker-compose") or shutil.which(CACHE / "compose/bin/docker-compose")
        if not (sys.platform == "linux" and os.geteuid() == 0 and all(map(shutil.which, PROGRAMS))):
            pytest.fail(
                "This needs a running Docker engine with its compose plugin. Failing that, it needs root "
                f"on Linux, the docker client, Node.js and `apt-get install {PACKAGES}`.",
                pytrace=False,
            )
        if not self.compose:
            install = f"micromamba create -p {CACHE / 'compose'} -c conda-forge docker-compose"
            pytest.fail(f"This needs Compose 2.24 or later: `{install}`.", pytrace=False)
        STORE.mkdir(parents=True, exist_ok=True)
        self._environment = dict(os.environ)
        for variable, text in CONFIGURATION.items():
            (STORE / variable.lower()).write_text(text)
            self._environment[variable] = str(STORE / variable.lower())

    def run(self, *arguments, check=True, **options):
        result = subprocess.run(
            ["podman", *arguments], env=self._environment, capture_output=True, text=True, **options
        )
        assert not (check and result.returncode), result.stdout + result.stderr
        return result

    def build(self, checkout):
        if self.run("image", "exists", NODE, check=False).returncode:
            self._make_stand_ins()
        self.run(
            *("build", "--pull-never", "--layers", "--network=host", f"--tag={IMAGE}"),
            *(f"--build-arg=PYTHON_IMAGE={BASE}", f"--build-arg=NODE_IMAGE={NODE}"),
            f"--volume={CERTIFICATES}:{CERTIFICATES}:ro",
            *(f"--env={name}={os.environ[name]}" for name in DOWNLOAD_VARIABLES if name in os.environ),
            *(f"--file={checkout}/deploy/Dockerfile", checkout),
        )
        self.run("image", "prune", "--force", "--filter=until=24h")

    @contextmanager
    def serving(self):
        """Yields a DOCKER_HOST. Meanwhile this thread, and all that it starts, is on the new network."""
        with _own_network(), tempfile.TemporaryDirectory() as folder:
            socket = Path(folder, "podman.sock")
            command = ["podman", "system", "service", "--time=0", f"unix://{socket}"]
            with subprocess.Popen(command, env=self._environment, stderr=subprocess.DEVNULL) as service:
                try:
                    wait_for(socket.exists)
                    yield f"unix://{socket}"
                finally:
                    service.terminate()

    def _make_stand_ins(self):
        """Debian with Redis and this machine's Python, and the same with its Node.js."""
        with tempfile.TemporaryDirectory() as folder:
            root = Path(folder, "root")
            # Debian's own Python is too old, but brings the libraries that any build links to.
            include = "--include=python3,ca-certificates,redis-server,libatomic1"
            subprocess.run(["debootstrap", "--variant=minbase", include, "bookworm", root], check=True)
            shutil.rmtree(root / "var/cache/apt")
            python = Path(sys.executable).resolve()
            shutil.copytree(python.parents[1], root / python.parents[1].relative_to("/"), symlinks=True)
            (root / "usr/local/bin/python3").symlink_to(python)
            self._import(root, BASE)
            shutil.copy(shutil.which("node"), root / "usr/local/bin")
            shutil.copytree(Path(shutil.which("npm")).resolve().parents[1], root / "opt/npm")
            (root / "usr/local/bin/npm").symlink_to("/opt/npm/bin/npm-cli.js")
            self._import(root, NODE)

    def _import(self, root, name):
        path = "--change=ENV PATH=/usr/local/bin:/usr/sbin:/usr/bin"
        with subprocess.Popen(["tar", "-C", root, "-c", "."], stdout=subprocess.PIPE) as tar:
            self.run("import", path, "-", name, stdin=tar.stdout)


@contextmanager
def _own_network():
    with Path("/proc/thread-self/ns/net").open("rb") as original:
        os.unshare(os.CLONE_NEWNET)
        try:
            subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
            yield
        finally:
            os.setns(original, os.CLONE_NEWNET)
