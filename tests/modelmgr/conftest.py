from collections.abc import Iterator
from pathlib import Path

import pytest

from tests.support.modelmgr import ModelManager
from tests.support.scripted_ollama import ScriptedOllama


@pytest.fixture
def modelmgr(tmp_path: Path, ollama: ScriptedOllama) -> Iterator[ModelManager]:
    """The service alone, not yet started."""
    with ModelManager(tmp_path / "home", ollama) as service:
        yield service
