"""Hearth installed outside the checkout, from a wheel and from a git URL."""

import re
import subprocess
import sys

import pytest

from hearth_gateway.pages import STATIC
from tests.support.hearth import CHECKOUT, Hearth
from tests.support.real_ollama import LARGE

UV = CHECKOUT / ".tools/uv/bin/uv"


def wheel(folder):
    subprocess.run([UV, "build", "--quiet", "--wheel", "--out-dir", folder, CHECKOUT], check=True)
    return next(folder.glob("*.whl"))


def git_url(_):
    return f"hearth-assistant @ git+{CHECKOUT.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_an_installed_hearth_serves_the_same_page_and_chats(tmp_path, ollama_url, source):
    environment = tmp_path / "environment"
    subprocess.run([UV, "venv", "--quiet", "--python", sys.executable, environment], check=True)
    install = [UV, "pip", "install", "--quiet", "--python", environment, source(tmp_path)]
    subprocess.run(install, cwd=tmp_path, check=True)

    command = [environment / "bin/hearth"]
    with Hearth(tmp_path / "elsewhere", command, ollama_url=ollama_url, chat_model=LARGE) as hearth:
        page = hearth.start(seconds=300).http.get("/").text
        assert page == (STATIC / "index.html").read_text(encoding="utf-8")
        for asset in re.findall(r'"(/assets/[^"]+)"', page):
            assert hearth.http.get(asset).status_code == 200
        asked = hearth.run("ask", "What is the capital of France?")
    assert asked.returncode == 0, asked.stderr
    assert "Paris" in asked.stdout
