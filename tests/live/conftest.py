import pytest

from tests.support.real_ollama import LARGE, REFERENCE, SMALL, real_ollama


@pytest.fixture(scope="session")
def ollama_url():
    with real_ollama((SMALL, LARGE, REFERENCE)) as url:
        yield url
