import pytest
from hypothesis import settings

from tests.support.browser import chromium
from tests.support.facts import Tagger
from tests.support.hearth import Hearth
from tests.support.scripted_ollama import ScriptedOllama

pytest.register_assert_rewrite("tests.endurance.workload")
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=150)
settings.load_profile("seeded")

NOTES = {
    "Kitchen/Sourdough.md": (
        "---\ntags: [cooking]\n---\nMy weekend loaf.\n\n"
        "# Starter\nFeed it rye flour every morning.\n\n"
        "# Baking\nBake the bread at 240 degrees for 35 minutes.\n\n"
        "## Steam\nPut a tray of water under it.\n"
    ),
    "Garage.md": "# Bicycle\nOil the chain every 300 km.\n",
}


def pytest_addoption(parser):
    parser.addoption("--full", action="store_true", help="the long form of tests/endurance")


@pytest.fixture
def full(request):
    return request.config.getoption("full")


@pytest.fixture
def ollama():
    with ScriptedOllama() as server:
        yield server


@pytest.fixture
def vault(tmp_path):
    for path, content in NOTES.items():
        file = tmp_path / "vault" / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(content, encoding="utf-8")
    return tmp_path / "vault"


@pytest.fixture
def unstarted(tmp_path, ollama, vault):
    """A Hearth on the scripted Ollama, for a test that changes something before it starts."""
    chosen = {
        "ollama_url": ollama.url,
        "chat_model": "test:1b",
        "embed_model": "ollama:embed",
        "vault": vault,
        "model_memory_gb": 64,
        "turn_policy": "native",
    }
    with Hearth(tmp_path, variables={"HF_HUB_OFFLINE": "1"}, **chosen) as hearth:
        hearth.http.timeout = 60  # a turn that waits for a permission would otherwise hold up the run
        yield hearth
        hearth.stop()
        if hearth.process:
            assert "Traceback" not in hearth.output, hearth.output


@pytest.fixture
def tagger(unstarted, ollama):
    """Ask for it before `hearth`."""
    return Tagger(unstarted, ollama)


@pytest.fixture
def hearth(unstarted):
    unstarted.start().settle()
    return unstarted


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def weights(tmp_path):
    """A safetensors folder, as far as Hearth looks into one."""
    folder = tmp_path / "Tiny-135M-Instruct"
    folder.mkdir()
    for name in ("model.safetensors", "config.json", "merges.txt", "README.md"):
        (folder / name).write_text(name)
    return folder
