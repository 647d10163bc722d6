import pytest

from tests.support.work import Worker


@pytest.fixture
def project(tmp_path):
    (tmp_path / "project").mkdir()
    return tmp_path / "project"


@pytest.fixture
def worker(hearth, ollama, project):
    return Worker(hearth, ollama, project)
