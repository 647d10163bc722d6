"""Prints the API's OpenAPI document, from which `make types` writes the web app's types."""

import json
import tempfile
from importlib import import_module
from pathlib import Path

from hearth_common.clients import SERVICES, Peers
from hearth_common.settings import Settings
from hearth_gateway.app import create_app
from hearth_gateway.openapi import merge

with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
    settings = Settings(home=Path(home))
    peers = Peers(dict.fromkeys(SERVICES, "http://127.0.0.1"), secret="")
    apps = [create_app(settings, peers, token="")]
    apps += [import_module(f"hearth_{name}.app").create_app(settings, peers) for name in SERVICES]
    print(json.dumps(merge([app.openapi() for app in apps])))
