"""Against stand-ins for systemctl and launchctl."""

import configparser
import os
import plistlib
import shlex
import sys

import pytest

from tests.support.hearth import HEARTH, wait_for

AS_MACOS = "import sys, hearth_cli.autostart as s, hearth_cli.main as m; sys.platform = 'darwin'; m.main()"


@pytest.fixture
def told(unstarted, tmp_path):
    (tmp_path / "bin").mkdir()
    for name in ("systemctl", "launchctl"):
        (tmp_path / "bin" / name).write_text(f'#!/bin/sh\necho "$@" >> {tmp_path}/told\n')
        (tmp_path / "bin" / name).chmod(0o700)
    unstarted.variables |= {"PATH": f"{tmp_path}/bin:{os.environ['PATH']}", "HOME": str(tmp_path)}
    unstarted.variables["XDG_CONFIG_HOME"] = str(tmp_path / ".config")
    unstarted.settings["vault"] = 'my "100%" notes'
    return lambda: (tmp_path / "told").read_text().splitlines()


@pytest.mark.skipif(sys.platform != "linux", reason="systemd is Linux's")
def test_a_systemd_unit_keeps_this_shells_settings(unstarted, told, tmp_path):
    assert unstarted.run("service", "install").returncode == 0
    unit = tmp_path / ".config/systemd/user/hearth.service"
    assert f'Environment="HEARTH_VAULT={tmp_path}/my \\"100%%\\" notes"' in unit.read_text().splitlines()
    assert unit.stat().st_mode & 0o777 == 0o600
    (parsed := configparser.ConfigParser(strict=False)).read(unit)
    assert shlex.split(parsed["Service"]["ExecStart"])[0] == HEARTH[0]
    assert told()[-1] == "--user restart hearth.service"

    unstarted.run("service", "uninstall")
    assert (told()[-1], unit.exists()) == ("--user disable --now hearth.service", False)
    assert "No service is installed" in unstarted.run("service", "uninstall").stderr


def test_a_launchd_agent_starts_a_hearth_that_logs_no_sign_in_link(unstarted, told, tmp_path):
    unstarted.command = [sys.executable, "-c", AS_MACOS]
    assert unstarted.run("service", "install").returncode == 0
    agent = plistlib.loads((tmp_path / "Library/LaunchAgents/local.hearth.plist").read_bytes())
    assert told()[-1].startswith(f"bootstrap gui/{os.getuid()} ")

    unstarted.command, unstarted.variables, unstarted.settings = (
        agent["ProgramArguments"],
        agent["EnvironmentVariables"],
        {},
    )
    hearth = unstarted.start(())
    wait_for(lambda: "answers" in hearth.output)
    assert hearth.get("/v1/kb/vault")["path"] == str(tmp_path / 'my "100%" notes')
    assert "signin" not in hearth.output
