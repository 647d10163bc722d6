import json

from hearth_agent.tools.call_repair import unwrap_call
from hearth_common.wire.modelmgr import FunctionCall
from tests.support.notes import write
from tests.support.scripted_ollama import OVERFLOW_ERRORS, Refusal, calls, says


def test_near_misses_are_repaired(worker, project):
    write(project, {"a.txt": "one\ntwo\n"})
    for name, arguments in [
        ("read_file", {"file_path": "a.txt", "offset": "2"}),
        ("functions.Read", {"arguments": '{"path": "a.txt", "offset": 2}'}),
        ("raed", {"Path": "/home/user/project/a.txt", "offset": 2, "limit": None}),
        ("use_tool", {"name": "read", "path": "a.txt", "offset": 2.0}),
        ("use_tool", {"tool": "read", "arguments": {"path": "a.txt", "offset": 2}}),
        ("use_tool", {"tool_name": "read", "args": {"path": "a.txt", "offset": 2}, "reason": "To see."}),
        ("use_tool", {"function": "read", "parameters": '{"path": "a.txt", "offset": 2}'}),
        ("use_tool", {"function": {"name": "read", "arguments": {"path": "a.txt", "offset": 2}}}),
    ]:
        assert worker.output(name, **arguments) == "2| two"
    assert worker.output("shell", cmd=["echo", "a  b"]) == "a  b"
    worker.result("write", path="b.json", content={"a": True})
    assert (project / "b.json").read_text() == '{"a": true}'
    assert "There is no append" in worker.output("write", path="a.txt", content="x", append=True)
    assert "There is no tool delete." in worker.output("delete", path="a.txt")


def test_flat_use_tool_call_keeps_arguments_named_like_wrapper_keys() -> None:
    inner = {"name": "release", "args": {"force": True}}
    call = unwrap_call(FunctionCall(name="use_tool", arguments={"tool": "deploy", **inner}))
    assert (call.name, call.arguments) == ("deploy", inner)


def test_a_wrong_call_gets_one_exact_error_and_one_retry_held_to_the_schema(worker, ollama, project):
    good = '{"name": "write", "arguments": {"path": "a", "content": "b"}}'
    error, _ = worker.turn(calls("write", path="a"), says(good)).all("tool_result")
    assert error["output"] == "Wrong arguments for write. content: Field required. It takes path and content."
    assert ollama.chats[1]["format"]["properties"]["arguments"]["required"] == ["path", "content"]
    assert (["format" in chat for chat in ollama.chats], (project / "a").read_text()) == (
        [False, True, False],
        "b",
    )


def test_running_a_test_again_after_an_edit_is_progress_and_without_one_is_not(worker, ollama, project):
    write(project, {"n": "0"})
    test = calls("bash", command="grep 3 n")
    steps = [step for n in range(3) for step in (test, calls("edit", path="n", old=str(n), new=str(n + 1)))]
    turn = worker.turn(*steps, test)
    assert (turn.all("tool_result")[-1]["output"], turn.one("completed")["reason"]) == ("3", "stop")

    read = calls("read", path="n")
    assert (
        worker.turn(read, calls("bash", command="echo 4 > n; false"), read).all("tool_result")[-1]["output"]
        == "1| 4"
    )

    other = calls("bash", command="ls")
    turn = worker.turn(test, other, test, other, test)
    assert (len(turn.all("permission_required")), turn.one("completed")["reason"]) == (3, "no_progress")


def test_an_output_that_takes_the_prompt_past_the_window_is_trimmed_and_the_question_stays(
    worker, ollama, project
):
    write(project, {"long.txt": "many words here\n" * 150})
    overflow = Refusal(400, OVERFLOW_ERRORS["ollama runner"])
    turn = worker.turn(calls("read", path="long.txt"), overflow, words="What is it about?")
    assert (turn.text, bool(turn.one("compaction_completed")["trimmed"])) == ("Done.", True)
    before, after = (chat["messages"] for chat in ollama.chats[-2:])
    assert (after[:-1], "Cut here" in after[-1]["content"]) == (before[:-1], True)
    assert len(after[-1]["content"]) < len(before[-1]["content"]) * 0.7


def test_a_long_turn_makes_room_before_the_window_is_full(worker, ollama, project):
    write(project, {f"{number}.txt": "many words here\n" * 400 for number in range(22)})
    turn = worker.turn(*(calls("read", path=f"{number}.txt") for number in range(22)))
    assert (turn.text, bool(turn.all("compaction_completed"))) == ("Done.", True)
    assert max(len(json.dumps(chat["messages"])) // 4 for chat in ollama.chats) < 8192


def test_the_plan_is_shown(worker):
    steps = [{"step": "Read", "status": "completed"}, "Fix", "[ ] Test"]
    shown = worker.turn(calls("update_plan", plan=steps)).one("plan_updated")["steps"]
    assert [(step["text"], step["status"]) for step in shown] == [
        ("Read", "done"),
        ("Fix", "in_progress"),
        ("Test", "pending"),
    ]
