import json
import threading

import pytest

from hearth_agent.planning.step_parser import steps_in
from tests.support.hearth import Turn, until, wait_for
from tests.support.scripted_ollama import Model, calls, says

REQUEST = "Create a.txt with one, then create b.txt with two, and then tell me a joke"
WRITE_A, WRITE_B = (calls("write", path=f"{name}.txt", content=name) for name in "ab")
FILES = {"Create a.txt": "executor", "Create b.txt": "executor"}


def plan_of(tasks):
    listed = [{"task": task, "specialist": specialist} for task, specialist in tasks.items()]
    return says(json.dumps({"name": "write_plan", "arguments": {"tasks": listed}}))


def steps(turn):
    return [(step["status"], step["details"]) for step in turn.all("plan_updated")[-1]["steps"]]


@pytest.fixture
def session(hearth, project):
    return hearth.session(working_dir=str(project), yolo=True)


def test_specialists_have_their_own_prompt_tools_model_and_context(session, hearth, ollama, project):
    ollama.models["coder:1b"] = Model()
    hearth.put("/v1/modelmgr/roles/code", model="coder:1b")
    ollama.will(says("Hi."))
    session.say("My codeword is pelican")
    tasks = {"Create a.txt": "executor", "Look at a.txt": "researcher", "Tell a joke": "general"}
    ollama.will(
        plan_of(tasks),
        WRITE_A,
        says("Made."),
        WRITE_B,
        calls("read", path="a.txt"),
        says("It says a."),
        says("Ha."),
    )
    turn = session.say(REQUEST, plan=True)
    assert steps(turn) == [("done", "Changed a.txt."), ("done", "read a.txt."), ("done", "Answered.")]
    assert [(call["name"], call["task"]) for call in turn.all("tool_start")] == [
        ("write", 0),
        ("write", 1),
        ("read", 1),
    ]
    assert not (project / "b.txt").exists()
    executor, general = ollama.chats[2], ollama.chats[-1]
    assert (executor["model"], general["model"], general.get("tools") or []) == ("coder:1b", "test:1b", [])
    assert "pelican" not in str(executor)
    assert executor["messages"][0] != general["messages"][0]
    assert "It says a." in str(general)

    ollama.will(says("Welcome."))
    session.say("Thanks")
    before, after = ollama.chats[0], ollama.chats[-1]
    assert (after["messages"][:2], after["tools"]) == (before["messages"], before["tools"])
    assert "It says a." in str(after)
    assert "tool" not in [message["role"] for message in after["messages"]]


def test_only_the_owner_starts_a_plan_for_a_capable_model(session, ollama):
    ollama.will(says("No."))
    assert not session.say(REQUEST).all("plan_updated")
    ollama.will(plan_of(FILES), WRITE_A, says("A."), WRITE_B, says("B."))
    assert session.say(REQUEST, plan=True).text.endswith("All 2 tasks are done.")
    ollama.will(says("I have no plan."), says("Hello."))
    assert "without a plan" in session.say("Hi", plan=True).one("context")["notices"][0]


def test_a_claim_is_no_evidence_and_a_stuck_task_pivots_once(session, ollama):
    ollama.will(
        plan_of(FILES),
        says("I have created it."),
        calls("write", path="x.txt", content=""),
        says("Now I have."),
    )
    turn = session.say("Go", plan=True)
    assert steps(turn) == [("failed", "There is still no a.txt."), ("pending", "")]
    assert [each["specialist"] for each in turn.all("task_started")] == ["executor", "debugger"]
    assert "called no tool" in str(ollama.chats[-1])
    assert turn.one("completed")["reason"] == "plan_stopped"

    ollama.will(WRITE_A, says("A."), WRITE_B, says("B."))
    assert [status for status, _ in steps(session.say("Resume the plan"))] == ["done", "done"]


def test_a_loop_of_questions_stops_with_the_question(session, ollama):
    ollama.will(plan_of(FILES), says("Which folder?"), says("But which folder?"))
    assert "keeps asking: “But which folder?”" in session.say("Go", plan=True).text


def test_a_denial_stops_the_plan_and_is_not_worked_around(hearth, ollama, project):
    ollama.will(plan_of(FILES), WRITE_A, says("I may not."))
    with hearth.session(working_dir=str(project)).stream("Go", plan=True) as events:
        request = until(events, "permission_required").data
        hearth.post(f"/v1/agent/permission/{request['request_id']}", allow=False)
        assert steps(Turn(events))[0] == ("failed", "You did not allow what it needed.")
    ollama.will(plan_of(FILES), WRITE_A, says("No tool."), WRITE_A, says("No tool."))
    turn = hearth.client("chat").session().say("Go", plan=True)
    assert {result["output"][:22] for result in turn.all("tool_result")} == {"There is no tool write"}


def test_a_plan_can_be_cancelled_and_taken_up_where_it_was(session, ollama):
    ollama.will(plan_of(FILES), WRITE_A, [threading.Event()])
    with session.stream("Go", plan=True) as events:
        wait_for(lambda: len(ollama.chats) == 3)
        session.cancel()
        assert steps(Turn(events)) == [("cancelled", ""), ("pending", "")]
    ollama.will(says("It is there."), WRITE_B, says("B."))
    assert [status for status, _ in steps(session.say("resume"))] == ["done", "done"]
    assert "Do not repeat them: write a.txt" in str(ollama.chats[3])


@pytest.mark.parametrize("end", ["kill", "stop"])
def test_a_plan_resumes_after_a_restart_and_does_nothing_twice(session, hearth, ollama, project, end):
    (project / "log.txt").write_text("")
    tasks = {"Add a line to log.txt": "executor", "Create b.txt": "executor"}
    ollama.will(plan_of(tasks), calls("append", path="log.txt", content="line"), [threading.Event()])
    with session.stream("Go", plan=True):
        wait_for(lambda: len(ollama.chats) == 3)
    getattr(hearth, end)()
    ollama.will(says("Added."), WRITE_B, says("B."))
    hearth.start()
    assert [status for status, _ in steps(session.events_after(0))] == ["done", "done"]
    assert (project / "log.txt").read_text().split() == ["line"]


def test_experience_guides_later_work_until_its_chat_is_deleted(hearth, ollama, project):
    def run_plan(content):
        ollama.will(
            plan_of(FILES), *(reply for name in "ab" for reply in (write_file(name, content), says(".")))
        )
        session = hearth.session(working_dir=str(project), yolo=True)
        return session, session.say(REQUEST, plan=True).all("task_started")[0]["content"]

    def write_file(name, content):
        return calls("write", path=f"{name}.txt", content=content)

    first, _ = run_plan("1")
    second, briefing = run_plan("2")
    assert "this worked: write a.txt" in briefing
    for session in (first, second):
        session.delete()
    assert "this worked" not in run_plan("3")[1]


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("First read a.txt. After that, fix b.py and then run it", ["Read a.txt", "Fix b.py", "Run it"]),
        ("Please do these:\r\n1. Make a.txt\r\n2) copy it", ["Make a.txt", "Copy it"]),
        ('Write "stop and run" to a.txt', ['Write "stop and run" to a.txt']),
        ("Are these clear?\n1. Make a\n2. Delete b", ["Are these clear?\n1. Make a\n2. Delete b"]),
        ("Translate: make a, then delete b", ["Translate: make a, then delete b"]),
        ("The port is 80. Put it in a.txt", ["The port is 80. Put it in a.txt"]),
    ],
)
def test_the_steps_that_a_request_spells_out(words, expected):
    assert steps_in(words) == expected
