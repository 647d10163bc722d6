import pytest

from tests.support.hearth import Hearth, Session, wait_for
from tests.support.real_ollama import SMALL


@pytest.fixture
def left_running(stack):
    yield
    stack.up()


def tell(hearth, statement):
    session = hearth.session()
    session.say(statement)
    wait_for(lambda: statement in remembered(hearth, statement))
    return session


def remembered(hearth, query):
    return hearth.http.get("/v1/memory/search", params={"q": query}).raise_for_status().text


def credentials(stack):
    return stack.client.http.headers["authorization"], stack.inside("worker", "cat", "/secrets/hearth_secret")


def assert_knows(hearth, session, statement, paraphrase):
    """The paraphrase shares no word with the statement, so only its vector can find it."""
    assert Session(hearth, session.id).messages()[0] == ("user", statement)
    wait_for(lambda: statement in remembered(hearth, paraphrase), 60, 0.5)


@pytest.mark.usefixtures("left_running")
def test_data_survives_down_and_up(stack):
    statement = "My dog is a beagle called Biscuit."
    session = tell(stack.client, statement)
    before = credentials(stack)
    assert "Traceback" not in stack.compose("logs")

    stack.compose("down")
    assert "No Hearth is running" in stack.hearth("kb", "status").stderr
    stack.up()

    assert_knows(stack.client, session, statement, "pet puppy breed")
    assert credentials(stack) == before


@pytest.mark.usefixtures("left_running")
def test_a_backup_is_restored_into_compose_and_back(stack, tmp_path):
    """With the commands in docs/backup.md."""
    before, under_compose = "I keep bees on the roof.", "My brother lives in Oslo."
    offline = {"HF_HUB_OFFLINE": "1"} if stack.podman else {}
    with Hearth(tmp_path, variables=offline, ollama_url=stack.ollama_url, chat_model=SMALL) as native:
        first = tell(native.start(seconds=120), before)
        native.put("/v1/kb/notes/Hives.md", content="Three of them.")
        assert native.run("backup", tmp_path / "native.tar.gz").returncode == 0
        native.stop()

        stack.compose("down", "--volumes")
        for entry in stack.vault.iterdir():
            entry.move_into(tmp_path)
        with (tmp_path / "native.tar.gz").open("rb") as backup:
            stack.compose("run", "--rm", "-T", "kb", "hearth", "restore", "-", stdin=backup)
        stack.up()
        assert_knows(stack.client, first, before, "honey insects")
        assert (stack.vault / "Hives.md").read_text().strip() == "Three of them."
        second = tell(stack.client, under_compose)

        assert stack.hearth("backup", tmp_path / "compose.tar.gz").returncode == 0
        assert native.run("restore", tmp_path / "compose.tar.gz").returncode == 0
        native.start(seconds=120)
        assert_knows(native, first, before, "honey insects")
        assert_knows(native, second, under_compose, "sibling Norway")


@pytest.mark.usefixtures("left_running")
def test_data_moves_into_compose_and_back(stack, tmp_path):
    """With the commands in docs/compose.md."""
    before, under_compose = "I play the cello on Tuesdays.", "My sister lives in Lisbon."
    offline = {"HF_HUB_OFFLINE": "1"} if stack.podman else {}
    with Hearth(tmp_path, variables=offline, ollama_url=stack.ollama_url, chat_model=SMALL) as native:
        first = tell(native.start(seconds=120), before)
        native.stop()

        stack.compose("down", "--volumes")
        stack.compose("create")
        stack.compose("cp", f"{native.home}/.", "gateway:/data")
        stack.up()
        assert_knows(stack.client, first, before, "musical instrument")
        second = tell(stack.client, under_compose)

        stack.compose("stop")
        native.home.rename(tmp_path / "home.old")
        native.home.mkdir(mode=0o700)
        stack.compose("cp", "gateway:/data/.", native.home)
        native.start(seconds=120)
        assert_knows(native, first, before, "musical instrument")
        assert_knows(native, second, under_compose, "sibling Portugal")
