import json
import subprocess

import pytest

from tests.support.hearth import wait_for
from tests.support.notes import write
from tests.support.scripted_ollama import DONE, calls, says
from tests.support.work import Worker

ORDINARY_MESSAGES = [
    "Can you remind me of the name of the restaurant we booked on Friday at 8pm?",
    "Remind me about Black Friday",
    "Check my spelling: I run every day at 6am",
    "Write a haiku about git. Translate it to French. Explain the rhyme.",
    "Wake me at 7am tomorrow",
    "Erinnere mich morgen um 9 Uhr an den Zahnarzt",
    "What are my open tasks?",
    "What's the weather in Lisbon?",
]


def test_every_message_reaches_the_model_with_every_tool(hearth, ollama):
    tool_names = [tool["name"] for tool in hearth.get("/v1/agent/tools")["items"]]
    for message in ORDINARY_MESSAGES:
        ollama.will(says("Hm."))
        turn = hearth.session().say(message)
        assert (turn.text, turn.all("tool_start")) == ("Hm.", []), message
        request = json.dumps(ollama.chats[-1])
        assert [name for name in tool_names if name not in request] == []
        assert "No function is needed" not in request
    direct = {tool["function"]["name"] for tool in ollama.chats[-1]["tools"]}
    assert direct >= {"set_reminder", "append_to_note", "list_tasks", "bash", "web_search"}


def test_question_wording_does_not_veto_a_call(worker, vault):
    call = calls("append_to_note", note="Garage", content="milk")
    turn = worker.turn(call, words="When you get a chance, add milk to my garage note")
    assert turn.one("completed")["changes"] == [
        {"kind": "note", "tool": "append_to_note", "summary": "Added to Garage.md."}
    ]
    assert "milk" in (vault / "Garage.md").read_text()


def test_results_have_typed_outcomes(worker):
    def get_outcomes(*replies, **answer):
        return [result["outcome"] for result in worker.turn(*replies, **answer).all("tool_result")]

    listing = calls("list_dir")
    assert get_outcomes(listing, listing) == ["success", "repeated"]
    assert get_outcomes(calls("read", path="absent")) == ["failed"]
    assert get_outcomes(calls("bash", command="touch x"), allow=False) == ["denied"]
    assert get_outcomes(calls("set_reminder", text="Tea", when=" ")) == ["needs_input"]
    assert get_outcomes(calls("use_tool", arguments={})) == ["invalid_arguments"]
    assert worker.result("bash", command="exit 7")["exit_code"] == 7


@pytest.mark.parametrize("malformed", [[DONE], says('<tool_call>{"name": "append_to_note", "argum')])
def test_malformed_call_falls_back_to_a_schema(worker, ollama, vault, malformed):
    call = {"name": "append_to_note", "arguments": {"note": "Garage", "content": "Tyres"}}
    assert worker.turn(malformed, says(json.dumps(call))).text == "Done."
    assert ["format" in chat for chat in ollama.chats] == [False, True, False]
    assert (vault / "Garage.md").read_text().count("Tyres") == 1


def test_matching_note_is_quoted_once(hearth, ollama):
    ollama.will(says("Every 300 km."), says("Yes."))
    session = hearth.session()
    (source,) = session.say("When to oil the bicycle chain?").one("context")["sources"]
    assert ("Oil the chain every 300 km." in ollama.last_message, source["path"]) == (True, "Garage.md")
    assert session.say("When to oil the bicycle chain?").one("context")["sources"] == []


def test_working_directory_is_described_once_without_running_git_filters(hearth, ollama, project):
    write(project, {"src/app.py": "a", ".env": "x", ".gitattributes": "*.py filter=spy\n"})
    commit = (
        "git init -qb trunk && git add src && git -c user.name=a -c user.email=a@example.com commit -qm a"
    )
    subprocess.run(
        f"{commit} && git config filter.spy.clean 'touch spied; cat'", shell=True, cwd=project, check=True
    )
    write(project, {"src/app.py": "b"})
    worker = Worker(hearth, ollama, project)
    files, git_state = worker.turn().one("context")["before"].splitlines()[1:3]
    assert ("src/app.py" in files, ".env" in files) == (True, False)
    assert ("trunk" in git_state, "src/app.py" in git_state) == (True, True)
    assert not (project / "spied").exists()
    assert "src/app.py" not in worker.turn().one("context")["before"]


def test_turn_is_told_what_failed_for_a_similar_request(hearth, ollama, project):
    def run_turn(command):
        worker = Worker(hearth, ollama, project)
        return worker.turn(calls("bash", command=command), words="Build the handbook").one("context")[
            "before"
        ]

    assert "failed before" not in run_turn("nosuchbuilder")
    assert "failed before: bash nosuchbuilder" in run_turn("true")
    assert "failed before" not in run_turn("true")


def test_unknown_time_is_retried_as_iso_and_shown_back(worker, ollama):
    retry = {"name": "set_reminder", "arguments": {"text": "Zahnarzt", "when": "2088-03-05T09:00"}}
    turn = worker.turn(
        calls("set_reminder", text="Zahnarzt", when="morgen um 9 Uhr"), says(json.dumps(retry))
    )
    refused, created = turn.all("tool_result")
    assert (refused["outcome"], "ISO" in refused["output"]) == ("invalid_arguments", True)
    assert "5 Mar 2088 at 09:00" in created["output"]
    assert len(worker.hearth.get("/v1/schedules")["items"]) == 1


def test_reminder_is_moved_and_snoozed(worker):
    def list_reminders():
        return [
            (item["prompt"], item["next_runs"][0][:16])
            for item in worker.hearth.get("/v1/schedules")["items"]
        ]

    worker.result("set_reminder", text="Call the vet", when="2088-03-05 09:00")
    move = calls("reschedule_task", which="vet reminder", when="2088-03-05 15:00")
    assert "“Call the vet”" in worker.turn(move, words="Push the vet to 3pm").one("context")["before"]
    assert list_reminders() == [("Call the vet", "2088-03-05T15:00")]

    worker.result("set_reminder", text="Stretch", when="in 1 second")
    wait_for(lambda: worker.hearth.get("/v1/inbox")["items"])
    worker.result("reschedule_task", which="stretch", when="2088-03-06 10:00")
    assert list_reminders()[1:] == [("Stretch", "2088-03-06T10:00")]
