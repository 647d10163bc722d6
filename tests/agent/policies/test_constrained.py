import json
from itertools import pairwise

import pytest

from hearth_agent.policies.constrained.actions import get_action_name
from tests.support.hearth import wait_for
from tests.support.notes import write
from tests.support.scripted_ollama import Model, says
from tests.support.work import Worker

ANSWER = says('{"name": "answer"}')


@pytest.fixture
def worker(unstarted, ollama, project):
    ollama.models["test:1b"] = Model(capabilities=("completion",))
    unstarted.settings["turn_policy"] = "constrained"
    unstarted.start().settle()
    return Worker(unstarted, ollama, project)


def make_choice(name, /, **arguments):
    return says(json.dumps({"name": name} | ({"arguments": arguments} if arguments else {})))


def get_choices(request, name):
    choices = (choice["properties"] for choice in request["format"]["anyOf"])
    return [choice.get("arguments") for choice in choices if choice["name"]["enum"] == [name]]


def list_calls(turn):
    return [(start["name"], start["args"]) for start in turn.all("tool_start")]


def test_answer_streams_as_plain_text_from_the_same_prompt(worker, ollama):
    turn = worker.turn(ANSWER)
    choice, answer = ollama.chats
    assert (turn.text, turn.one("completed")["stats"]["iterations"]) == ("Done.", 1)
    assert (choice["messages"], "format" in answer) == (answer["messages"][:-1], False)
    tool_names = {tool["name"] for tool in worker.hearth.get("/v1/agent/tools")["items"]} - {"update_plan"}
    for name in map(get_action_name, tool_names):
        assert get_choices(choice, name)
        assert f"{name}(" in choice["messages"][0]["content"]


@pytest.mark.parametrize(("first_token", "is_constrained"), [("Hello", False), ('{"', True)])
def test_first_token_decides_between_answer_and_action(worker, ollama, first_token, is_constrained):
    ollama.first_token = first_token
    worker.turn()
    assert ["format" in chat for chat in ollama.chats] == [is_constrained]


def test_derived_actions_become_tool_calls(worker, project, vault):
    write(project, {"-old draft.txt": "text"})
    worker.turn(make_choice("rename_file", path="-old draft.txt", to="new; draft.txt"), ANSWER)
    assert [path.name for path in project.iterdir()] == ["new; draft.txt"]

    write(vault, {"Party.md": "- [ ] Order cake\n- [ ] Borrow chairs\n"})
    wait_for(lambda: worker.hearth.get("/v1/kb/search", q="cake")["items"])
    tick = make_choice("tick_todo", note="Party.md", line="- [ ] Order cake")
    worker.turn(make_choice("tick_todo"), tick, ANSWER, words="The cake is ordered")
    assert (vault / "Party.md").read_text() == "- [x] Order cake\n- [ ] Borrow chairs\n"


def test_prompt_is_append_only_and_matches_the_prefill(worker, ollama):
    worker.turn(make_choice("set_reminder", text="Tea", when="in 2 hours"), ANSWER)
    worker.session.draft("Thank you")
    prefill = wait_for(
        lambda: [step for step in ollama.read_aheads if step["messages"][-1]["content"] == "Thank you"]
    )
    worker.turn(ANSWER, words="Thank you")
    prompts = [chat["messages"] for chat in ollama.chats if "format" in chat]
    assert all(later[: len(earlier)] == earlier for earlier, later in pairwise(prompts))
    assert prompts[-1] == prefill[0]["messages"]
    assert {message["role"] for message in prompts[-1]} == {"system", "user", "assistant"}


def test_edit_reads_the_file_first_and_an_invented_old_is_retried_on_its_lines(worker, ollama, project):
    write(project, {"guests.txt": "Anna\nOmar\n"})
    edits = [make_choice("edit_file", path="guests.txt", old=old, new="") for old in ("- Omar", "Omar")]
    turn = worker.turn(make_choice("edit_file", path="guests.txt"), *edits, ANSWER)
    assert [name for name, _ in list_calls(turn)] == ["read", "edit"]
    assert ollama.chats[2]["format"]["properties"]["arguments"]["properties"]["old"] == {
        "enum": ["Anna", "Omar"]
    }
    assert (project / "guests.txt").read_text() == "Anna\n"


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ({"old": "At 6 sharp", "new": "At 8 sharp", "all": True}, "Kate, at 8 sharp.\nBye, Kate\n"),
        ({"old": "Kate", "new": "Cate", "all": True}, "Cate, at 6 sharp.\nBye, Cate\n"),
    ],
)
def test_edit_keeps_the_letter_case_of_the_file(worker, project, arguments, expected):
    write(project, {"a.txt": "Kate, at 6 sharp.\nBye, Kate\n"})
    choice = make_choice("run_command", command="vim a.txt")
    worker.turn(choice, make_choice("edit_file", path="a.txt", **arguments), ANSWER)
    assert (project / "a.txt").read_text() == expected


def test_edit_that_changes_nothing_ends_in_a_correction(worker, project):
    write(project, {"a.txt": "one\n"})
    edit = make_choice("edit_file", path="a.txt", old="one", new="one")
    turn = worker.turn(edit, edit, edit, words="Improve a.txt")
    assert (turn.one("completed")["corrected"], [name for name, _ in list_calls(turn)]) == (True, ["read"])


def test_failing_test_leads_to_a_fix_of_the_code_under_test(worker, ollama, project):
    check = '. ./total.sh\n[ "$(add 2 3)" = 5 ] || { echo "expected 5"; exit 1; }\n'
    write(project, {"total.sh": "add() {\n  echo $(($1 - $2))\n}\n", "test_total.sh": check})
    fixes = [
        make_choice("fix_code", cause="The operator.", corrected_code=f"echo $(($1 {operator} $2))")
        for operator in "-*+"
    ]
    turn = worker.turn(
        make_choice("edit_file", path="test_total.sh"), *fixes, ANSWER, words="test_total.sh fails"
    )
    assert "Its test fails with: expected 5" in ollama.chats[1]["messages"][-1]["content"]
    exit_codes = [result["exit_code"] for result in turn.all("tool_result") if result["name"] == "bash"]
    assert (exit_codes, turn.one("completed")["corrected"]) == ([1, 1, 0], False)
    assert (project / "total.sh").read_text() == "add() {\n  echo $(($1 + $2))\n}\n"
    assert (project / "test_total.sh").read_text() == check


def test_long_table_is_previewed_and_then_left_to_a_command(worker, ollama, project):
    write(project, {"gifts.csv": "id,amount\n" + "1,20\n" * 100})
    turn = worker.turn(ANSWER, words="Total of gifts.csv")
    assert list_calls(turn) == [("read", {"path": "gifts.csv", "limit": 4})]
    assert (get_choices(ollama.chats[0], "read_file"), len(get_choices(ollama.chats[0], "run_command"))) == (
        [],
        1,
    )


def test_removal_stays_the_only_action_after_its_lookup(worker, ollama):
    worker.hearth.post("/v1/memory", text="I work at Acme")
    turn = worker.turn(make_choice("forget"), ANSWER, words="Drop where I work")
    offered = [choice["properties"]["name"]["enum"] for choice in ollama.chats[1]["format"]["anyOf"]]
    assert (offered, turn.one("completed")["corrected"]) == ([["answer"], ["forget"]], True)


def test_unknown_action_inside_an_answer_is_never_shown(worker, ollama):
    ollama.first_token = "Hello"
    invented = says('Let me see: {"name": "compare", "arguments": {"a": 1}} That should do.')
    turn = worker.turn(invented, make_choice("answer", text="The second is cheaper."))
    assert [message["content"] for message in turn.all("assistant_message")] == ["The second is cheaper."]
    assert "compare" not in turn.text


def test_small_file_that_a_message_names_is_read_first(worker, ollama, project):
    write(project, {"data/a.csv": "id,port\n1,80\n"})
    turn = worker.turn(ANSWER, words="看看a.csv里的端口")
    assert list_calls(turn) == [("read", {"path": "data/a.csv"})]
    assert ollama.chats[0]["messages"][-2]["content"].endswith("id,port\n1,80")


def test_repeated_change_ends_the_turn_with_its_receipt(worker):
    reminder = make_choice("set_reminder", text="Tea", when="in 2 hours")
    assert worker.turn(reminder, reminder).text.startswith("I will remind you")
    assert len(worker.hearth.get("/v1/schedules")["items"]) == 1


def test_reminder_is_confirmed_by_its_receipt(worker, ollama):
    ollama.first_token = '{"'

    def set_reminder(_):
        ollama.first_token = "Sure"
        return make_choice("set_reminder", text="Tea", when="in 2 hours")

    ollama.responders["test:1b"] = set_reminder
    turn = worker.session.say("Tea in two hours")
    assert (turn.text, len(ollama.chats)) == (turn.one("tool_result")["output"], 1)


def test_item_for_a_plain_list_gets_no_checkbox(worker, vault):
    write(vault, {"Shopping.md": "- rice\n"})
    wait_for(lambda: worker.hearth.get("/v1/kb/search", q="rice")["items"])
    append = make_choice("append_to_note", note="Shopping", content="- [ ] eggs")
    worker.turn(make_choice("append_to_note"), append, ANSWER, words="Eggs go with the rice")
    assert (vault / "Shopping.md").read_text() == "- rice\n- eggs\n"


def test_repeated_lookup_leaves_only_the_answer(worker, ollama):
    lookups = [make_choice("recall", query="sleep"), make_choice("search_notes", query="sleep")]
    turn = worker.turn(*lookups, lookups[0], make_choice("answer", text="Keep the room cool."))
    assert ollama.chats[-1]["format"]["properties"]["name"] == {"enum": ["answer"]}
    assert (turn.text, turn.one("completed")["reason"]) == ("Keep the room cool.", "stop")


def test_write_reads_an_existing_file_first(worker, project):
    write(project, {"a.txt": "keep"})
    turn = worker.turn(make_choice("write", path="a.txt", content="lost"), ANSWER)
    assert (list_calls(turn), (project / "a.txt").read_text()) == ([("read", {"path": "a.txt"})], "keep")


@pytest.mark.parametrize(
    ("tool", "lookup"),
    [("append_to_note", "search_knowledge"), ("cancel_reminder", "list_schedules"), ("forget", "recall")],
)
def test_action_on_an_unseen_item_becomes_its_lookup(worker, ollama, tool, lookup):
    worker.hearth.post("/v1/memory", text="The chain in my garage is rusty")
    turn = worker.turn(make_choice(tool), ANSWER, words="Sort out the garage")
    assert [name for name, _ in list_calls(turn)] == [lookup]
    assert get_choices(ollama.chats[0], tool) == [None]
    assert get_choices(ollama.chats[1], tool)[0]["required"]


def test_fix_stops_after_the_third_failed_check(worker, project):
    write(project, {"n": "0\n"})
    edits = [make_choice("edit_file", path="n", old=str(value), new=str(value + 1)) for value in range(3)]
    choices = [make_choice("run_command", command="grep 9 n"), make_choice("edit_file", path="n")]
    turn = worker.turn(*choices, *edits, make_choice("answer", text="Valmis."))
    assert [name for name, _ in list_calls(turn)] == ["bash", *["read", "edit", "bash"] * 3]
    assert turn.text.endswith("the check `grep 9 n` still fails.")


def test_runner_that_ignores_the_schema_still_answers(worker, ollama):
    assert worker.turn().text == "Done."
    assert len(ollama.chats) == 1
