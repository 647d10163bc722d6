import socket
import stat
import subprocess

import httpx
import pytest

from hearth_common.settings import Settings
from tests.support.hearth import CHECKOUT, free_port, wait_for


def one_line(finished):
    assert (finished.returncode, finished.stdout) == (1, "")
    (line,) = finished.stderr.splitlines()
    return line


def test_a_port_in_use_gets_one_line(unstarted):
    with socket.create_server(("127.0.0.1", unstarted.settings["port"])):
        line = one_line(unstarted.run("up", "--no-browser"))
    assert f"Port {unstarted.settings['port']}" in line
    assert "HEARTH_PORT" in line


def test_a_second_hearth_on_the_same_data_gets_one_line_and_the_first_goes_on(hearth):
    hearth.settings["port"] = free_port()
    line = one_line(hearth.run("up", "--no-browser"))
    assert f"already running on {hearth.home}, at {hearth.url}" in line
    assert hearth.url in hearth.run("open", "--no-browser").stdout


@pytest.mark.parametrize(
    ("name", "value"),
    [("port", "eighty"), ("token", "tiny-secret"), ("timezone", "Mars/Olympus"), ("ollama_url", "ftp://x")],
)
def test_a_bad_setting_is_named(unstarted, name, value):
    unstarted.settings[name] = value
    line = one_line(unstarted.run("up"))
    assert f"HEARTH_{name.upper()}" in line
    assert "tiny-secret" not in line


def test_dot_env_is_read_as_people_save_it(unstarted):
    del unstarted.settings["chat_model"]
    (unstarted.folder / ".env").write_bytes(
        b'\xef\xbb\xbfhearth_chat_model = "absent:1b" # mine\r\nHEARTH_TOKEN=\r\nOTHER=1\r\n'
    )
    assert "absent:1b" in unstarted.start().get("/v1/modelmgr")["problems"][0]


@pytest.mark.parametrize("command", ["up", "open"])
def test_the_browser_is_opened_on_a_link_that_signs_it_in(unstarted, tmp_path, command):
    opened, browser = tmp_path / "opened", tmp_path / "browser"
    browser.write_text(f'#!/bin/sh\nprintf %s "$1" > {opened}\n')
    browser.chmod(0o755)
    unstarted.variables["BROWSER"] = str(browser)
    if command == "up":
        printed = unstarted.start(["up"]).printed_link()
    else:
        printed = unstarted.start().run("open").stdout.split()[-1]
    link = wait_for(lambda: opened.exists() and opened.read_text())
    assert link != printed
    with httpx.Client(base_url=unstarted.url, trust_env=False, follow_redirects=True) as client:
        assert "<title>Hearth</title>" in client.get(link).text
        assert client.get("/v1/agent/sessions").status_code == 200


def test_data_is_the_owners_alone_and_a_stop_is_clean(hearth):
    for path in (hearth.home, hearth.home / "token", *hearth.home.glob("*.db*")):
        assert stat.S_IMODE(path.stat().st_mode) & 0o077 == 0, path
    hearth.stop()
    assert hearth.process.returncode == 0


def test_missing_prerequisites_are_all_named():
    checked = subprocess.run(
        ["/bin/sh", CHECKOUT / "scripts/check_tools.sh"],
        env={"PATH": "/none"},
        capture_output=True,
        text=True,
    )
    assert checked.returncode == 1
    assert "Python 3.14" in checked.stderr
    assert "Node" in checked.stderr


@pytest.mark.parametrize("page", [".env.example", "docs/settings.md"])
def test_every_setting_is_documented(page):
    text = (CHECKOUT / page).read_text(encoding="utf-8")
    assert [name for name in Settings.model_fields if f"HEARTH_{name.upper()}" not in text] == []
