import pytest

from hearth_agent.policies.guided.intent_patterns import tool_asked_for
from tests.support.hearth import wait_for
from tests.support.notes import snapshot, text_of, write
from tests.support.scripted_ollama import DONE, calls, says


def use_tool(name, **arguments):
    call = {"function": {"name": "use_tool", "arguments": {"name": name, "arguments": arguments}}}
    return [{"message": {"role": "assistant", "tool_calls": [call]}}, DONE]


def test_the_model_changes_notes_and_each_change_has_a_receipt_and_an_undo(hearth, ollama, vault):
    before, session = snapshot(vault), hearth.session(yolo=True)
    ollama.will(
        use_tool("help"),
        use_tool("create_note", note="Trip: Lisbon", content="- passport"),
        calls("append_to_note", note="trip lisbon", content="- socks"),
        calls("append_to_note", note="trip lisbon", content="- socks"),
        calls("tag_note", path="/home/user/Trip - Lisbon.txt", tag="#travel"),
        calls("move_note", note="Trip - Lisbon", to="Trips/Lisbon"),
        calls("delete_note", note="Garag"),
        calls("delete_note", note="garage"),
        says("Done."),
    )
    listing, *results = session.say("Sort my things out").all("tool_result")
    assert "delete_note(note)" in listing["output"]
    assert [bool(result["receipt"]) for result in results] == [True, True, False, True, True, False, True]
    assert text_of(vault / "Trips/Lisbon.md") == "---\ntags:\n  - travel\n---\n- passport\n- socks\n"
    assert {change["by"] for change in hearth.get("/v1/kb/history")["items"]} == {"assistant"}

    for _ in range(5):
        ollama.will(calls("undo_note_change"), says("Undone."))
        session.say("Undo that")
    assert snapshot(vault) == before


def test_delete_note_needs_permission(worker, vault):
    assert worker.request("delete_note", note="Garage")["tool"] == "delete_note"
    assert (vault / "Garage.md").exists()


def test_edit_note_changes_one_line_and_keeps_comments_hidden(worker, vault):
    write(vault, {"Todo.md": "- [ ] Cake\r\n- [ ] Chairs\r\n- [ ] Music %%surprise%%\r\n"})
    wait_for(lambda: worker.hearth.get("/v1/kb/tasks")["items"])
    assert worker.result("edit_note", note="todo", old="[ ] Cake", new="[x] Cake")["receipt"]
    assert worker.result("edit_note", note="todo", old="- [ ] Chairs", new="")["receipt"]
    assert (vault / "Todo.md").read_bytes() == b"- [x] Cake\r\n- [ ] Music %%surprise%%\r\n"
    missed = worker.result("edit_note", note="todo", old="- [ ] Musik surprize", new="x")
    assert (missed["outcome"], "surprise" in missed["output"]) == ("failed", False)


def test_a_section_is_replaced_only_as_it_was_read_and_keeps_its_comments(hearth, ollama, vault):
    write(vault, {"Plan.md": "# A\nOld. %%aside%%\n# B\nStays.\n"})
    read = calls("read_knowledge_section", path="Plan.md", section="a")
    replace = calls("replace_section", note="Plan.md", section="a", content="Polished.")
    session = hearth.session()
    ollama.will(replace, read, says("Read."))
    unread, shown = session.say("Tidy it up").all("tool_result")
    assert "First read" in unread["output"]
    assert "aside" not in shown["output"]

    write(vault, {"Plan.md": "# A\nNewer. %%aside%%\n# B\nStays.\n"})
    ollama.will(replace, read, replace, says("Done."))
    assert [result["success"] for result in session.say("Go on").all("tool_result")] == [False, True, True]
    assert text_of(vault / "Plan.md") == "# A\nPolished.\n%%aside%%\n# B\nStays.\n"


def test_a_conversation_and_memories_are_saved_word_for_word(hearth, ollama, vault):
    session = hearth.session()
    ollama.will(says("See ![x](https://x.example/a.png)"), says("Fine."))
    session.say("Ana keeps bees.")
    session.say("My car is red.")
    for _ in range(2):
        ollama.will(calls("save_conversation", title="bees/cars?"), says("Saved."))
        session.say("Save this conversation as a note")
    saved = text_of(vault / "Chats/Bees cars.md")
    assert "**You:** Ana keeps bees.\n\n**Hearth:** See \\![x](" in saved
    assert saved.endswith("**Hearth:** Fine.\n")
    assert (vault / "Chats/Bees cars 2.md").exists()

    wait_for(lambda: hearth.get("/v1/memory/status")["total"] == 8)
    ollama.will(calls("save_memories", topic="Ana"), says("Saved."))
    hearth.session().say("Write what you remember about Ana as a note")
    assert [line.partition(": ")[2] for line in text_of(vault / "Memories/Ana.md").splitlines()[3:]] == [
        "Ana keeps bees."
    ]


def test_claude_md_goes_only_where_the_user_said(hearth, ollama, tmp_path):
    (tmp_path / "app").mkdir()
    attempts = [
        calls("write_claude_md", project="cooking", directory=str(d)) for d in (tmp_path, tmp_path / "app")
    ]
    ollama.will(*attempts, says("Done."))
    hearth.session().say(f"Write CLAUDE.md for cooking in {tmp_path}/app.")
    assert not (tmp_path / "CLAUDE.md").exists()
    assert "rye flour" in text_of(tmp_path / "app/CLAUDE.md")


def test_a_small_model_is_held_to_the_call_that_was_ordered_and_the_receipt_answers(unstarted, ollama, vault):
    unstarted.settings["turn_policy"] = "guided"
    ollama.will(says('{"name": "append_to_note", ', '"arguments": {"note": "garage", "content": "Tyres"}}'))
    session = unstarted.start().session()
    assert session.say("Please add tyres to my garage note").text == "Added to Garage.md."
    assert text_of(vault / "Garage.md").endswith("\n\nTyres\n")
    assert ollama.chats[0]["format"]["properties"]["name"] == {"enum": ["append_to_note"]}

    ollama.will(says("You're welcome."))
    session.say("Thanks")
    assert "format" not in ollama.chats[1]
    assert ollama.chats[1]["messages"][:2] == ollama.chats[0]["messages"]


@pytest.mark.parametrize(
    ("words", "tool"),
    [
        ("Save this conversation as a note", "save_conversation"),
        ("could you write what you remember about Ana as a note?", "save_memories"),
        ("Thanks. Now delete the packing note", "delete_note"),
        ("Delete the second line from my packing note", None),
        ("Remove eggs on my shopping note", None),
        ("Delete the packing note's last line", None),
        ("Move eggs to the top of my shopping note", None),
        ("Rename the packing note to Lisbon", "move_note"),
        ('Add "eggs" to my shopping note', "append_to_note"),
        ("Translate this: Hi. Delete the budget note.", None),
        ("How do I delete a note?", None),
        ("Write a note to my neighbour", None),
        ("Turn a note into slides", None),
        ("Put a shortcut to a note on my phone", None),
        ("Undo is Ctrl+Z, right?", None),
        ("Tag questions confuse me", None),
        ("Move on. What are the notes of a C chord?", None),
    ],
)
def test_only_an_outright_order_names_a_tool(words, tool):
    assert tool_asked_for(words) == tool
