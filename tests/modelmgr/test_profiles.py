"""The probe, the stored profiles and the turn policy that they select."""

import sqlite3
import threading
import time
from contextlib import closing

import pytest

from tests.support.hearth import wait_for
from tests.support.modelmgr import Json, ModelManager
from tests.support.probe import ALL_CASES, ProbedModel
from tests.support.scripted_ollama import MALFORMED_CALL_ERRORS, Model, Refusal, ScriptedOllama, calls, says

NO_TOOLS = ("completion",)
QUIET_SECONDS = 0.03  # the automatic probe waits ten times this
NO_PROBE_SECONDS = 1  # long enough for an automatic probe to have started


@pytest.fixture(autouse=True)
def enable_probe(modelmgr: ModelManager) -> None:
    modelmgr.settings |= {"turn_policy": "auto", "quiet_seconds": QUIET_SECONDS}


def probe_model(modelmgr: ModelManager, name: str = "test:1b") -> Json:
    return modelmgr.http.post("/v1/modelmgr/probe", json={"model": name}).raise_for_status().json()


def wait_for_profile(modelmgr: ModelManager) -> Json:
    return wait_for(lambda: modelmgr.get_model()["policy"]["profile"])


def wait_until_background_is_empty(modelmgr: ModelManager) -> None:
    wait_for(lambda: not modelmgr.get_state()["background"])


@pytest.mark.parametrize(
    ("model", "expected_policy", "expected_small"),
    [
        (Model(parameter_count=1_700_000_000), "guided", True),
        (Model(parameter_count=1_700_000_000, capabilities=NO_TOOLS), "guided", True),
        (Model(parameter_count=2_500_000_000), "constrained", False),
        (Model(capabilities=NO_TOOLS), "constrained", False),
        (Model(parameter_count=4_000_000_000), "native", False),
        (Model(parameter_count=0), "native", False),
    ],
)
def test_the_provisional_policy_follows_the_metadata(
    modelmgr: ModelManager, ollama: ScriptedOllama, model: Model, expected_policy: str, expected_small: bool
) -> None:
    ollama.models["test:1b"] = model
    role = modelmgr.start().get_role()
    assert (role["policy"], role["small"]) == (expected_policy, expected_small)
    assert modelmgr.get_model()["policy"]["source"] == "provisional"
    assert modelmgr.get_model("embed:latest")["policy"] is None


@pytest.mark.parametrize(
    ("native_failures", "constrained_failures", "expected_policy", "expected_scores"),
    [
        ([], [], "native", "native calls 7/7"),
        (["german"], [], "native", "native calls 7/8"),
        (["small_talk", "file"], [], "constrained", "native calls 6/8, constrained choices 7/7"),
        (ALL_CASES, ["follow_up"], "constrained", "native calls 0/2, constrained choices 7/8"),
        (ALL_CASES, ["german", "small_talk"], "guided", "native calls 0/2, constrained choices 1/3"),
    ],
)
def test_the_scores_select_the_policy_and_a_decided_phase_stops(
    modelmgr: ModelManager,
    ollama: ScriptedOllama,
    native_failures: list[str],
    constrained_failures: list[str],
    expected_policy: str,
    expected_scores: str,
) -> None:
    ProbedModel(ollama, native_failures=native_failures, constrained_failures=constrained_failures)
    policy = probe_model(modelmgr.start())
    assert (policy["name"], policy["description"]) == (expected_policy, f"measured ({expected_scores})")
    role = modelmgr.get_role()
    assert (role["policy"], role["small"]) == (expected_policy, False)


@pytest.mark.parametrize(
    ("case_name", "reply"),
    [
        ("laundry", calls("set_reminder", text="Laundry", minutes=150)),
        ("laundry", calls("set_reminder", minutes=15)),
        ("laundry", says("I will remind you.")),
        ("laundry", Refusal(500, MALFORMED_CALL_ERRORS["gemma4 arguments"])),
        ("small_talk", says('{"name": "append_note", "arguments"')),
        ("small_talk", says("")),
    ],
    ids=["wrong argument", "missing argument", "no call", "unparseable call", "call as text", "empty"],
)
def test_a_faulty_native_reply_fails_its_case(
    modelmgr: ModelManager, ollama: ScriptedOllama, case_name: str, reply: object
) -> None:
    ProbedModel(ollama).next_replies["native", case_name] = reply
    assert probe_model(modelmgr.start())["profile"]["native"] == {"passed": 7, "attempted": 8}


def test_each_phase_has_one_prefix_and_bounded_deterministic_requests(
    modelmgr: ModelManager, ollama: ScriptedOllama
) -> None:
    ollama.models["test:1b"] = Model(capabilities=("completion", "tools", "thinking"))
    ProbedModel(ollama, native_failures=["spanish", "file"])
    probe_model(modelmgr.start(think=True))
    assert len({str((chat["messages"][0], chat.get("tools"))) for chat in ollama.chats}) == 2
    for chat in ollama.chats:
        assert (chat["think"], chat["stream"], chat["options"]["temperature"]) == (False, False, 0)
        assert chat["options"]["num_predict"] <= 100
        assert ("tools" in chat) != ("format" in chat)


def test_a_model_without_the_tools_capability_skips_the_native_phase(
    modelmgr: ModelManager, ollama: ScriptedOllama
) -> None:
    ollama.models["test:1b"] = Model(capabilities=NO_TOOLS)
    ProbedModel(ollama)
    assert probe_model(modelmgr.start())["description"] == "measured (constrained choices 7/7)"


def test_a_model_that_ignores_the_schema_gets_native_after_one_request(
    modelmgr: ModelManager, ollama: ScriptedOllama
) -> None:
    ollama.models["test:1b"] = Model(parameter_count=10**9)
    ollama.will(says("Hello."))
    modelmgr.start().send_chat()
    assert not wait_for_profile(modelmgr)["measurable"]
    assert modelmgr.get_model()["policy"]["source"] == "unmeasurable"
    assert modelmgr.get_role()["policy"] == "native"
    assert (len(ollama.chats), sum("format" in request for request in ollama.read_aheads)) == (1, 1)


def test_an_ignored_schema_is_detected_after_an_empty_first_token(
    modelmgr: ModelManager, ollama: ScriptedOllama
) -> None:
    ProbedModel(ollama, native_failures=ALL_CASES).next_replies["constrained", "shopping"] = says("Sure.")
    ollama.first_schema_token = ""
    assert probe_model(modelmgr.start())["source"] == "unmeasurable"


def test_a_model_is_probed_once_per_digest_after_it_is_used_and_the_cache_is_restored(
    modelmgr: ModelManager, ollama: ScriptedOllama
) -> None:
    model = ProbedModel(ollama, native_failures=ALL_CASES)
    modelmgr.start()
    time.sleep(NO_PROBE_SECONDS)
    assert ollama.loads == []

    modelmgr.send_chat()
    assert wait_for_profile(modelmgr)["policy"] == "constrained"
    tool_counts = [len(request["tools"]) for request in ollama.read_aheads if "tools" in request]
    assert tool_counts == [1, 2, 3, 4, 5]
    wait_for(lambda: ollama.read_aheads[-1]["messages"] == ollama.chats[0]["messages"])

    model.received.clear()
    modelmgr.start().send_chat()
    time.sleep(NO_PROBE_SECONDS)
    assert (model.received, modelmgr.get_role()["policy"]) == ([], "constrained")

    ollama.models["test:1b"] = Model(template="updated")
    assert modelmgr.get_model()["policy"]["source"] == "provisional"
    modelmgr.send_chat()
    assert wait_for_profile(modelmgr)["policy"] == "constrained"


@pytest.mark.parametrize("route", ["/api/chat", "/api/read-ahead"])
def test_a_turn_or_a_draft_preempts_the_probe_which_keeps_its_finished_cases(
    modelmgr: ModelManager, ollama: ScriptedOllama, route: str
) -> None:
    model, gate = ProbedModel(ollama), threading.Event()
    model.next_replies["native", "laundry"] = [gate, *says("Too late.")]
    modelmgr.start().send_chat()
    wait_for(lambda: ("native", "laundry") in model.received)
    assert modelmgr.get_state()["background"] == ["probe on test:1b: running"]

    body = {"model": "chat", "messages": [{"role": "user", "content": "Hi again"}]}
    assert modelmgr.http.post(route, json=body).is_success
    assert wait_for_profile(modelmgr)["native"] == {"passed": 7, "attempted": 7}
    gate.set()
    assert [case_name for _, case_name in model.received] == [*ALL_CASES[:4], *ALL_CASES[3:7]]


def test_the_probe_never_loads_a_model(modelmgr: ModelManager, ollama: ScriptedOllama) -> None:
    model = ProbedModel(ollama)
    modelmgr.start(quiet_seconds=60).send_chat()
    assert wait_for(lambda: modelmgr.get_state()["background"])[0].startswith("probe on test:1b: waiting")
    ollama.resident.clear()
    wait_until_background_is_empty(modelmgr)
    assert (model.received, ollama.resident) == ([], [])


def test_an_ollama_error_stores_nothing_and_the_next_turn_resumes_the_probe(
    modelmgr: ModelManager, ollama: ScriptedOllama
) -> None:
    model = ProbedModel(ollama)
    model.next_replies["native", "german"] = Refusal(500, "the runner crashed")
    modelmgr.start().send_chat()
    wait_for(lambda: ("native", "german") in model.received)
    wait_until_background_is_empty(modelmgr)
    assert modelmgr.get_model()["policy"]["source"] == "provisional"

    modelmgr.send_chat()
    assert wait_for_profile(modelmgr)["native"] == {"passed": 7, "attempted": 7}
    assert model.received.count(("native", "shopping")) == 1


def test_a_persistent_error_ends_the_automatic_probes(modelmgr: ModelManager, ollama: ScriptedOllama) -> None:
    model = ProbedModel(ollama)
    modelmgr.start()
    for _ in range(3):
        model.next_replies["native", "shopping"] = Refusal(500, "the runner crashed")
        modelmgr.send_chat()
        wait_for(lambda: not model.next_replies)
        wait_until_background_is_empty(modelmgr)
    modelmgr.send_chat()
    time.sleep(NO_PROBE_SECONDS)
    assert len(model.received) == 3


def test_a_model_that_is_replaced_during_its_probe_gets_no_profile(
    modelmgr: ModelManager, ollama: ScriptedOllama
) -> None:
    model, gate, original = ProbedModel(ollama), threading.Event(), ollama.models["test:1b"]
    model.next_replies["native", "german"] = [gate, *calls("search_notes", query="Heizung")]
    modelmgr.start().send_chat()
    wait_for(lambda: ("native", "german") in model.received)
    ollama.models["test:1b"] = Model(template="updated")
    gate.set()
    time.sleep(NO_PROBE_SECONDS)
    wait_until_background_is_empty(modelmgr)
    assert modelmgr.get_model()["policy"]["profile"] is None
    ollama.models["test:1b"] = original
    assert modelmgr.get_model()["policy"]["profile"] is None


@pytest.mark.parametrize(
    ("settings", "listing", "expected_policy"),
    [
        ({"turn_policy": "guided"}, {}, "guided"),
        ({"allow_remote_models": True}, {"remote_host": "https://models.example"}, "native"),
    ],
    ids=["forced policy", "remote model"],
)
def test_no_automatic_probe_runs(
    modelmgr: ModelManager, ollama: ScriptedOllama, settings: Json, listing: Json, expected_policy: str
) -> None:
    ollama.models["test:1b"] = Model(listing=listing)
    ProbedModel(ollama)
    modelmgr.start(**settings).send_chat()
    time.sleep(NO_PROBE_SECONDS)
    assert (len(ollama.chats), ollama.read_aheads) == (1, [])
    assert modelmgr.get_role()["policy"] == expected_policy


def test_a_requested_probe_skips_the_idle_delay_and_replaces_the_queued_one(
    modelmgr: ModelManager, ollama: ScriptedOllama
) -> None:
    ProbedModel(ollama)
    modelmgr.start(quiet_seconds=60).send_chat()
    start_time = time.monotonic()
    assert probe_model(modelmgr)["source"] == "measured"
    assert time.monotonic() - start_time < 30
    assert modelmgr.get_state()["background"] == []


@pytest.mark.parametrize(("name", "cause"), [("absent", "not installed"), ("embed", "cannot chat")])
def test_an_unusable_model_cannot_be_probed(modelmgr: ModelManager, name: str, cause: str) -> None:
    response = modelmgr.start().http.post("/v1/modelmgr/probe", json={"model": name})
    assert response.status_code == 400
    assert cause in response.json()["error"]["message"]


def test_a_format_1_database_keeps_its_roles_and_stores_profiles(
    modelmgr: ModelManager, ollama: ScriptedOllama
) -> None:
    modelmgr.home.mkdir()
    with closing(sqlite3.connect(modelmgr.home / "modelmgr.db")) as database:
        database.executescript(
            """CREATE TABLE roles (role TEXT PRIMARY KEY, model TEXT NOT NULL, setting TEXT);
            INSERT INTO roles VALUES ('code', 'coder:7b', NULL);
            PRAGMA user_version = 1"""
        )
    ollama.models["coder:7b"] = Model(template="coder")
    ProbedModel(ollama, "coder:7b", native_failures=ALL_CASES)
    probe_model(modelmgr.start(), "coder:7b")
    role = modelmgr.start().get_role("code")
    assert (role["model"], role["policy"]) == ("coder:7b", "constrained")
    assert modelmgr.get_role("chat")["policy"] == "native"
