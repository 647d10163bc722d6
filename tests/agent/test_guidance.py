"""The scripted model writes what a real one would under the schema, and the tests look at that schema."""

import json

import pytest

from tests.support.hearth import wait_for
from tests.support.notes import write
from tests.support.scripted_ollama import DONE, says
from tests.support.work import Worker


@pytest.fixture
def worker(unstarted, ollama, project):
    unstarted.settings["turn_policy"] = "guided"
    write(project, {"conf/app.ini": "host = a\nport = 80\n", "todo.md": "milk\n", "old.log": ""})
    return Worker(unstarted.start(), ollama, project)


def forced(name, /, **arguments):
    return says(json.dumps({"name": name, "arguments": arguments}))


def held_to(chat):
    schema = chat["format"]["properties"]
    given = {name: each["enum"] for name, each in schema["arguments"]["properties"].items() if "enum" in each}
    return schema["name"]["enum"][0], given


def made(turn):
    return [(each["name"], each["args"]) for each in turn.all("tool_start")]


def test_an_edit_is_read_first_held_to_the_line_and_reported_by_code(worker, ollama, project):
    edit = forced("edit", path="conf/app.ini", old="port = 80", new="port = 9")
    turn = worker.turn(edit, words="Change the port in app.ini to 9")
    assert made(turn)[0] == ("read", {"path": "conf/app.ini"})
    assert [*map(held_to, ollama.chats)] == [("edit", {"path": ["conf/app.ini"], "old": ["port = 80"]})]
    assert (turn.text, len(turn.all("permission_required"))) == ("Changed conf/app.ini (lines: +1 -1).", 1)
    assert "write" not in json.dumps(ollama.chats[0]["tools"])

    ollama.replies.clear()
    assert worker.turn(words="Undo that").text.startswith("Undid")
    assert (project / "conf/app.ini").read_text() == "host = a\nport = 80\n"


def test_what_a_message_names_settles_the_tool_and_other_messages_are_left_alone(worker, ollama):
    for words, expected in [
        ("Add eggs to todo.md", ("append", {"path": ["todo.md"]})),
        ("Add eggs to my garage note", ("append_to_note", {"note": ["garage"]})),
        ("Create a file called hi.txt that says hello", ("write", {"path": ["hi.txt"]})),
        ("How do I delete a folder in Linux?", None),
        ("Write a poem about node.js", None),
        ("Thanks, that was kind", None),
        ("I want to put a note on my second monitor", None),
        ("I want to get my notes organised.", None),
    ]:
        worker.turn(words=words)
        assert ("format" in ollama.chats[-1] and held_to(ollama.chats[-1])) == (expected or False), words


def test_a_call_that_is_spelled_out_needs_permission_but_no_model(worker, ollama, project):
    turn = worker.turn(words="Remember that my locker is 42")
    assert turn.text == "Remembered: my locker is 42"
    for words, call in [
        ("Run `touch made.txt`", ("bash", {"command": "touch made.txt"})),
        ("Summarise https://pages.example/a.", ("web_fetch", {"url": "https://pages.example/a"})),
    ]:
        turn = worker.turn(words=words, allow=False)
        assert (made(turn), turn.text) == ([call], "You did not allow that, so I have not done it.")
    assert (ollama.chats, (project / "made.txt").exists()) == ([], False)


def test_a_new_chat_that_asks_about_an_earlier_reply_has_it_searched_for(worker, ollama):
    ollama.will(says("The Sayl is a good office chair."))
    worker.hearth.session().say("My back hurts at my desk")
    wait_for(lambda: worker.hearth.get("/v1/memory/search", q="Sayl")["items"])
    words = "Which office chair did you recommend?"
    assert made(worker.turn(words=words)) == [("recall", {"query": words})]
    assert "The Sayl" in json.dumps(ollama.chats[-1]["messages"])
    assert made(worker.turn(words="Why did you say that?")) == []

    ollama.will(says("Soup."))
    assert made(worker.hearth.session().say("What would you recommend for dinner?")) == []


def test_the_examples_are_embedded_before_any_message_needs_them(worker, ollama):
    wait_for(lambda: len(ollama.embedded) > 1000)
    assert ollama.chats == []


def test_a_command_gets_examples_and_may_not_delete_unasked(worker, ollama, project):
    attempts = forced("bash", command="rm old.log"), forced("bash", command="mv old.log new.log")
    turn = worker.turn(*attempts, words="Rename old.log to new.log")
    assert "mv old.log new.log" in turn.one("context")["before"]
    assert [request["details"] for request in turn.all("permission_required")] == ["mv old.log new.log"]

    ollama.replies.clear()
    turn = worker.turn(forced("bash", command="rm new.log"), words="Delete new.log", allow=False)
    assert ("not done it" in turn.text, (project / "new.log").exists()) == (True, True)


LOOSE_MATCH = "Which snack suits a long bike ride across steep hills during cold weather?"


def test_matching_note_is_quoted_before_the_model_is_asked(worker, ollama):
    worker.hearth.settle()
    turn = worker.turn(words="When to oil the bicycle chain?")
    assert (made(turn), len(ollama.chats), turn.text) == ([], 1, "Done.")
    assert "Oil the chain every 300 km." in ollama.last_message


def test_a_file_that_is_asked_about_is_shown_with_no_call_to_copy(worker, ollama):
    turn = worker.turn(words="Which port does app.ini set?")
    assert made(turn) == [("read", {"path": "conf/app.ini"})]
    sent = json.dumps(ollama.chats[0]["messages"])
    assert ("port = 80" in sent, "tool_calls" in sent, "use_tool" in sent) == (True, False, False)


def test_swallowed_search_is_requested_again_under_its_schema(worker, ollama):
    worker.hearth.settle()
    turn = worker.turn([DONE], forced("search_knowledge", query="bicycle chain"), words=LOOSE_MATCH)
    assert [choice["properties"]["name"]["enum"] for choice in ollama.chats[1]["format"]["anyOf"]] == [
        ["answer"],
        ["search_knowledge"],
    ]
    assert ("300 km" in turn.one("tool_result")["output"], turn.text) == (True, "Done.")


def test_reminders_are_set_without_the_model(worker, ollama):
    turn = worker.turn(words="Remind me tomorrow at 9am to pay rent and Friday at 5pm to call Ana")
    assert [change["kind"] for change in turn.one("completed")["changes"]] == ["schedule", "schedule"]
    assert (len(worker.hearth.get("/v1/schedules")["items"]), ollama.chats) == (2, [])


def test_listed_orders_get_a_plan_only_if_they_need_tools(worker, ollama):
    turn = worker.turn(words="Write a haiku about git. Translate it to French. Explain the rhyme.")
    assert (turn.all("plan_updated"), turn.text) == ([], "Done.")

    writes = [forced("write", path=name, content="x") for name in ("a.txt", "b.txt", "c.txt")]
    turn = worker.turn(
        *writes, words="Create a.txt with x, then create b.txt with x, then create c.txt with x"
    )
    assert turn.text.endswith("All 3 tasks are done.")
