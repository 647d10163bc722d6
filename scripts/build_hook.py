"""Builds the browser app into the wheel, so that an installed Hearth needs no Node."""

import shutil
import subprocess
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class WebAppHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":  # in a checkout, make builds the app when its sources change
            return
        npm = shutil.which("npm")
        if npm is None:
            raise RuntimeError("Building Hearth's browser app needs Node and npm: https://nodejs.org")
        web = Path(self.root, "web")
        subprocess.run([npm, "ci"], cwd=web, check=True)
        subprocess.run([npm, "run", "build"], cwd=web, check=True)
