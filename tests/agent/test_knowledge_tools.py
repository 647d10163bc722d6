from tests.support.hearth import wait_for
from tests.support.scripted_ollama import DONE, Model, calls, says


def result_of(hearth, ollama, name, **arguments):
    ollama.will(calls(name, **arguments), says("Done."))
    return hearth.session().say("Go").one("tool_result")


def test_the_model_searches_then_reads_and_the_source_is_shown(hearth, ollama):
    ollama.will(
        calls("search_knowledge", query="degrees"),
        calls("read_knowledge", path="Kitchen/Sourdough.md"),
        calls("read_knowledge_section", path="Kitchen/Sourdough.md", section="baking"),
        says("At 240."),
    )
    turn = hearth.session().say("How hot do I bake bread?")
    search, outline, section = turn.all("tool_result")

    assert turn.one("context")["sources"][0]["path"] == "Kitchen/Sourdough.md"
    assert turn.all("tool_start")[0]["args"] == {"query": "degrees"}
    assert '"path": "Kitchen/Sourdough.md", "section": "baking"' in search["output"].splitlines()[0]
    assert "240 degrees" in search["output"]
    assert all(part in outline["output"] for part in ("weekend loaf", "rye", "tray of water"))
    assert "240 degrees" in section["output"]
    assert "rye" not in section["output"]
    assert section["sources"][0]["url"].endswith("Sourdough.md%23Baking")
    assert ollama.chats[-1]["messages"][-1] == {
        "role": "tool",
        "content": section["output"],
        "tool_name": "read_knowledge_section",
        "tool_call_id": "call_read_knowledge_section",
    }


def test_long_note_is_read_as_an_outline(hearth, ollama, vault):
    (vault / "Long.md").write_text(f"# One\n{'word ' * 300}\n# Two\n{'word ' * 600}\n")
    output = result_of(hearth, ollama, "read_knowledge", path="Long.md")["output"]
    assert ("\ntwo (" in output, "word word" in output) == (True, False)


def test_long_section_is_quoted_at_the_matching_passage(hearth, ollama, vault):
    filler = "\n\n".join(f"Entry {index} has nothing of interest." for index in range(200))
    (vault / "Log.md").write_text(f"{filler}\n\nThe zeppelin hangar code is 7391.\n\n{filler}")
    wait_for(lambda: hearth.get("/v1/kb/search", q="zeppelin", mode="keywords")["items"])
    output = result_of(hearth, ollama, "search_knowledge", query="zeppelin hangar code")["output"]
    assert ("7391" in output, len(output) < 2500) == (True, True)


def test_list_tasks_returns_only_open_checkboxes(hearth, ollama, vault):
    (vault / "Todo.md").write_text("- [ ] Fix the light\n- [x] Pay the bill\n")
    wait_for(lambda: hearth.get("/v1/kb/tasks")["items"])
    expected = "These are not done yet:\nTodo.md:\n- [ ] Fix the light"
    assert result_of(hearth, ollama, "list_tasks")["output"] == expected


def test_a_bad_call_is_answered_with_what_to_do(hearth, ollama):
    for advice, name, arguments in [
        ("search_knowledge", "search_everywhere", {"query": "bread"}),
        ("query: Field required", "search_knowledge", {}),
        ("Search for it", "read_knowledge", {"path": "Nowhere.md"}),
        ("starter, baking", "read_knowledge_section", {"path": "Sourdough", "section": "Frying"}),
    ]:
        ollama.will(calls(name, **arguments), says("Sorry."))
        result = hearth.session().say("Go").one("tool_result")
        assert not result["success"]
        assert advice in result["output"]


def test_each_of_several_calls_in_one_reply_is_answered(hearth, ollama):
    first, second = calls("read_knowledge", path="Garage.md"), calls("read_knowledge", path="Sourdough")
    ollama.will([first[0], second[0], DONE], says("Both."))
    hearth.session().say("Go")
    assert [message["role"] for message in ollama.chats[-1]["messages"][-3:]] == ["assistant", "tool", "tool"]


def test_a_long_section_comes_in_pages(hearth, ollama, vault):
    (vault / "Long.md").write_text("# All\n" + "\n\n".join(f"Entry {n}. " + "word " * 40 for n in range(30)))
    first = result_of(hearth, ollama, "read_knowledge_section", path="Long.md", section="all")["output"]
    second = result_of(hearth, ollama, "read_knowledge_section", path="Long.md", section="all", page="2")[
        "output"
    ]

    assert "page=2" in first
    assert "page=" not in second
    assert [(first + second).count(f"Entry {n}.") for n in range(30)] == [1] * 30


def test_a_read_that_would_not_fit_is_refused_with_the_figures(unstarted, ollama, vault):
    (vault / "Long.md").write_text("word " * 990)
    ollama.models["test:1b"] = Model(context_length=2900)
    result = result_of(unstarted.start(), ollama, "read_knowledge_section", path="Long.md", section="intro")
    assert not result["success"]
    assert "are left" in result["output"]
    assert result["sources"] == []


def test_a_section_that_would_not_fit_gives_the_costs_of_its_parts(unstarted, ollama, vault):
    (vault / "Long.md").write_text(
        f"# All\nLead.\n## One\n{'word ' * 300}\n## Two\n{'word ' * 600}\n# Other\n"
    )
    ollama.models["test:1b"] = Model(context_length=2900)
    result = result_of(unstarted.start(), ollama, "read_knowledge_section", path="Long.md", section="all")
    assert result["output"].splitlines()[1:3] == ["  one (305 tokens)", "  two (605 tokens)"]
    assert "word word" not in result["output"]
    assert result_of(unstarted, ollama, "read_knowledge_section", path="Long.md", section="one")["success"]
