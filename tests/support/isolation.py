"""Runs a test where it can mount file systems, has loopback alone, and can write only to its own folder."""

import os
import subprocess
import sys

import pytest

from tests.support.hearth import CHECKOUT

INSIDE = "TESTS_ISOLATED"


def isolated(test):
    if INSIDE in os.environ:
        return test

    @pytest.mark.skipif(sys.platform != "linux", reason="it needs Linux's namespaces")
    def from_outside(request, tmp_path, full):
        walls = ["--unshare-user", "--unshare-net", "--uid", "0", "--cap-add", "ALL", "--die-with-parent"]
        mounts = ["--ro-bind", "/", "/", "--dev", "/dev", "--bind", tmp_path, tmp_path]
        options = ["-qs", "-p", "no:cacheprovider", "--basetemp", tmp_path / "in", *["--full"] * full]
        inherited = {name: value for name, value in os.environ.items() if "proxy" not in name.lower()}
        done = subprocess.run(
            ["bwrap", *walls, *mounts, sys.executable, "-m", "pytest", request.node.nodeid, *options],
            cwd=CHECKOUT,
            env=inherited
            | {INSIDE: "1", "TMPDIR": str(tmp_path), "HYPOTHESIS_STORAGE_DIRECTORY": str(tmp_path)},
            capture_output=True,
            text=True,
        )
        print(done.stdout, done.stderr)
        assert (done.returncode, "1 passed" in done.stdout) == (0, True)

    return from_outside


def mount(*arguments):
    subprocess.run(["mount", *map(str, arguments)], check=True)
