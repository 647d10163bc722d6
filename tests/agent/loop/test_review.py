import json

import pytest

from hearth_agent.language.claims import contains_action_claim
from tests.support.hearth import Turn
from tests.support.notes import write
from tests.support.scripted_ollama import calls, says
from tests.support.work import Worker

ANSWER = says('{"name": "answer"}')
ADD_EGGS = {"name": "append_to_note", "arguments": {"note": "Garage", "content": "eggs"}}


def list_replies(turn: Turn):
    messages = turn.all("assistant_message")
    return [(message["content"], message["is_correction"]) for message in messages if message["content"]]


def test_false_claim_is_made_true(worker, vault):
    turn = worker.turn(says("I've added eggs."), says(json.dumps(ADD_EGGS)))
    assert list_replies(turn) == [("Done.", False)]
    assert (len(turn.one("completed")["changes"]), turn.one("completed")["corrected"]) == (1, False)
    assert (vault / "Garage.md").read_text().count("eggs") == 1


def test_false_claim_is_corrected_if_no_call_follows(hearth, ollama):
    ollama.will(says("I'll remind you tomorrow."), ANSWER)
    turn = hearth.session().say("Dentist tomorrow")
    assert [is_correction for _, is_correction in list_replies(turn)] == [False, True]
    assert "nothing was changed" in turn.text
    assert (turn.one("completed")["changes"], turn.one("completed")["corrected"]) == ([], True)

    ollama.will(says("I'll remind you tomorrow."), ANSWER)
    answer = hearth.run("ask", "Dentist tomorrow")
    assert (answer.returncode, "nothing was changed" in answer.stdout + answer.stderr) == (4, True)

    ollama.will(says("I'll remind you tomorrow."), ANSWER)
    completion = hearth.post(
        "/v1/chat/completions", model="hearth", messages=[{"role": "user", "content": "Dentist"}]
    )
    assert "nothing was changed" in completion["choices"][0]["message"]["content"]


def test_denied_call_is_corrected_and_never_retried(worker, ollama):
    turn = worker.turn(calls("write", path="a", content="b"), says("I created the file."), allow=False)
    assert (turn.one("completed")["corrected"], len(ollama.chats)) == (True, 2)


def test_claim_about_an_earlier_turn_does_nothing_twice(worker, ollama, vault):
    worker.turn(calls("append_to_note", **ADD_EGGS["arguments"]))
    turn = worker.turn(says("Yes, I added eggs."), says(json.dumps(ADD_EGGS)), words="Did you?")
    assert list_replies(turn) == [("Yes, I added eggs.", False)]
    assert (vault / "Garage.md").read_text().count("eggs") == 1


def test_repeated_request_is_not_satisfied_by_an_earlier_receipt(worker, vault):
    worker.turn(calls("append_to_note", **ADD_EGGS["arguments"]))
    turn = worker.turn(says("I've added eggs."), says(json.dumps(ADD_EGGS)), words="Add eggs once more")
    assert (turn.one("completed")["corrected"], (vault / "Garage.md").read_text().count("eggs")) == (True, 1)


def test_promise_of_a_further_action_is_corrected(worker, ollama):
    reminder = calls("set_reminder", text="Tea", when="in 2 hours")
    turn = worker.turn(reminder, says("Set. I'll also add eggs to your list."), ANSWER)
    assert "only this was done in this turn: I will remind you" in turn.text
    worker.turn()
    correction = ollama.chats[-1]["messages"][-2]
    assert (correction["role"], "only this was done" in correction["content"]) == ("user", True)


def test_partial_success_is_corrected(worker):
    reminder = calls("set_reminder", text="Tea", when="in 2 hours")
    turn = worker.turn(
        reminder, calls("append_to_note", note="Absent", content="x"), says("I've added both."), ANSWER
    )
    assert "not everything was done. This failed: append_to_note Absent" in turn.text


def test_failed_check_runs_again_after_a_change(worker, project):
    write(project, {"n": "0"})
    edits = [calls("edit", path="n", old=str(value), new=str(value + 1)) for value in range(2)]
    turn = worker.turn(calls("bash", command="grep 2 n"), edits[0], says("Fixed."), edits[1], says("Fixed."))
    assert [result["exit_code"] for result in turn.all("tool_result") if result["name"] == "bash"] == [
        1,
        1,
        0,
    ]
    assert list_replies(turn) == [("Done.", False)]


def test_fix_that_fails_its_check_is_corrected(worker, project):
    write(project, {"n": "0"})
    claim, edit = says("I fixed it."), calls("edit", path="n", old="0", new="1")
    turn = worker.turn(calls("bash", command="grep 2 n"), edit, claim, claim, ANSWER)
    assert turn.text.endswith("the check `grep 2 n` still fails.")


def test_named_check_runs_after_a_change(worker, project):
    write(project, {"check.sh": "grep fine ok.txt"})
    create = calls("write", path="ok.txt", content="fine")
    turn = worker.turn(create, says("Written."), words="Mach ok.txt, damit bash check.sh durchläuft.")
    assert turn.all("tool_start")[1]["args"] == {"command": "bash check.sh"}
    assert list_replies(turn) == [("Done.", False)]

    mention = calls("write", path="README", content="Run bash check.sh")
    assert len(worker.turn(mention, words="Put `bash check.sh` into the README").all("tool_start")) == 1


def test_failed_action_of_a_constrained_model_is_corrected_in_any_language(unstarted, ollama, project):
    worker = Worker(unstarted.restart(turn_policy="constrained"), ollama, project)
    create = says(json.dumps({"name": "create_file", "arguments": {"path": "a", "content": "b"}}))
    assert worker.turn(create, says("Tiedosto on valmis."), allow=False).one("completed")["corrected"]


@pytest.mark.parametrize(
    ("reply", "is_claim"),
    [
        ("Sure, I’ve just added eggs to your list.", True),
        ("Your reminder is set for 9:00.", True),
        ("Ich habe Eier zur Liste hinzugefügt.", True),
        ("Te lo recordaré mañana.", True),
        ("好的，已为你设置提醒。", True),
        ("The note is updated to reflect the payment.", True),
        ("I've fixed the typo in app.py:\n```\nprint(1)\n```", True),
        ("I've added comments:\n```\nprint(1)  # one\n```", False),
        ("The variable is set at login.", False),
        ("You could add eggs to the list.", False),
        ("I have not added anything. Shall I set a reminder?", False),
        ('She wrote: "I deleted the file."', False),
        ("```\n# I added this\n```", False),
    ],
)
def test_claim_patterns(reply, is_claim):
    assert contains_action_claim(reply) == is_claim
