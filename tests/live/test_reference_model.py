"""Smoke tests on SmolLM3-3B. They share one Hearth, because prefilling its prompt takes minutes on a CPU."""

from datetime import datetime, timedelta

import httpx
import pytest

from bench.first_text.ways import steady
from tests.support.hearth import Hearth
from tests.support.notes import write
from tests.support.real_ollama import REFERENCE


@pytest.fixture(scope="module")
def hearth(tmp_path_factory, ollama_url):
    directory = tmp_path_factory.mktemp("reference")
    write(directory / "vault", {"Shopping.md": "- rice\n", "Garage.md": "Oil the chain every 300 km.\n"})
    with httpx.Client(base_url=ollama_url, trust_env=False) as ollama:
        settings = {
            "chat_model": steady(ollama, REFERENCE),
            "vault": directory / "vault",
            "quiet_seconds": 3600,
        }
    with Hearth(directory, ollama_url=ollama_url, **settings) as hearth:
        hearth.start(seconds=300).settle(60)
        yield hearth


def test_chat_calls_no_tool(hearth):
    turn = hearth.session().say("What's the capital of Portugal?")
    assert ("Lisbon" in turn.text, turn.all("tool_start")) == (True, [])


def test_item_is_added_to_a_list_once(hearth):
    turn = hearth.session().say("Put eggs on the shopping list")
    assert (hearth.settings["vault"] / "Shopping.md").read_text().lower() == "- rice\n- eggs\n"
    assert [change["kind"] for change in turn.one("completed")["changes"]] == ["note"]


def test_reminder_is_set_in_spanish(hearth):
    hearth.session().say("Recuérdame en tres horas llamar a mi madre")
    (reminder,) = hearth.get("/v1/schedules")["items"]
    delay = datetime.fromisoformat(reminder["next_runs"][0]) - datetime.now().astimezone()
    assert timedelta(minutes=170) < delay <= timedelta(hours=3)
