import shutil
import subprocess
from contextlib import ExitStack

import pytest

from tests.compose.override import write_override
from tests.compose.podman import Podman
from tests.compose.stack import Stack
from tests.support.real_ollama import SMALL, real_ollama


def docker_runs():
    checks = (["docker", "info"], ["docker", "compose", "version"])
    return shutil.which("docker") and not any(
        subprocess.run(c, capture_output=True).returncode for c in checks
    )


@pytest.fixture(scope="session")
def stack(tmp_path_factory):
    stack = Stack(tmp_path_factory.mktemp("compose"))
    with ExitStack() as cleanup:
        cleanup.enter_context(stack.client)
        if not docker_runs():
            stack.podman = Podman()
            stack.podman.build(stack.checkout)
            write_override(stack)
            with real_ollama():
                pass  # it fetches what is missing while the internet is in reach
            stack.environment["DOCKER_HOST"] = cleanup.enter_context(stack.podman.serving())
            stack.command = [stack.podman.compose]
        stack.ollama_url = cleanup.enter_context(real_ollama())
        stack.configure(ollama_url=stack.ollama_url, chat_model=SMALL, fast_model=SMALL, refine_model=SMALL)
        images = [] if stack.podman else ["--rmi=local"]
        cleanup.callback(stack.compose, "down", "--volumes", *images)
        stack.up()
        yield stack
