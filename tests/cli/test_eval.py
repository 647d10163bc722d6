import json
import re

import pytest

from hearth_cli.evaluation import cases
from hearth_common.errors import InvalidError
from tests.support.scripted_ollama import Model, calls, says
from tests.support.work import tree

CASES = """
- name: door
  say: What is the door code?
  memories: The door code is 0451
  reply: 0451
- name: <b>list</b>
  kind: files
  say: Save the list
  files: {keep.txt: Keep}
  files_after: {list.txt: milk}
  check: grep -q milk list.txt
"""


def able(request):
    last = request["messages"][-1]
    if "Save the list" in last["content"] and len(request["messages"]) == 2:
        return calls("write", path="list.txt", content="milk")
    return says("It is ", *re.findall(r"code is (\d+)", last["content"]))


@pytest.fixture
def evaluate(unstarted, ollama):
    ollama.models["dim:1b"] = Model()
    ollama.responders |= {"test:1b": able, "dim:1b": lambda _: says("<script>No idea</script>")}
    (unstarted.folder / "own.yaml").write_text(CASES, encoding="utf-8-sig", newline="\r\n")
    return lambda *arguments: unstarted.run("eval", "run", "--cases", "own.yaml", *arguments)


def results(hearth, ending):
    return sorted((hearth.folder / "hearth-eval").glob(f"*.{ending}"))


def test_two_models_are_compared_and_the_owners_data_is_left_alone(unstarted, evaluate, vault):
    before = tree(vault)
    done = evaluate("dim:1b", "test:1b", "--repeat", "2")
    assert re.search(r"Success +0% \(0% to 66%\) +100% \(34% to", done.stdout), done
    assert (tree(vault), unstarted.home.exists()) == (before, False)

    runs = {
        run["model"]: run for run in (json.loads(file.read_text()) for file in results(unstarted, "json"))
    }
    assert runs["dim:1b"]["attempts"][1]["faults"] == ["list.txt is missing", "The check fails"]
    assert runs["test:1b"]["summary"]["output_tokens"]["value"] == 30
    (page,) = (file.read_text() for file in results(unstarted, "html"))
    assert page.count("<circle") == 2 * 3 * 3
    assert re.findall(r'<li class="run.">(.*?) on ', page) == ["dim:1b", "test:1b"]
    assert "<script>" not in page
    assert "<b>" not in page
    assert "chance" in unstarted.run("eval", "compare", *results(unstarted, "json")).stdout
    assert "not a result" in unstarted.run("eval", "compare", "own.yaml", "own.yaml").stderr


def test_a_model_that_is_not_installed_is_named(evaluate):
    assert "absent:1b" in evaluate("absent:1b").stderr.splitlines()[-1]


def test_prompts_are_overridden_one_by_one_and_can_be_evaluated(unstarted, evaluate, ollama):
    unstarted.run("eval", "prompts")
    chat = unstarted.home / "prompts/chat.toml"
    unstarted.start().session().say("Hello")
    assert ollama.chats[-1]["messages"][0]["content"].startswith("You are Hearth")

    (trial := unstarted.folder / "trial").mkdir()
    (trial / "chat.toml").write_text('system = "Speak {as} a pirate."', encoding="utf-8-sig")
    evaluate("test:1b", "--only", "door", "--prompts", "trial")
    assert ollama.chats[-1]["messages"][0]["content"].startswith("Speak {as} a pirate.")
    assert json.loads(results(unstarted, "json")[0].read_text())["prompts"] == ["chat.toml"]

    unstarted.stop()
    for text, cause in [
        ('clock = "It is {time}"', "must have {now}"),
        ("system = 3", "must be text"),
        ("system = You are", "not TOML"),
    ]:
        chat.write_text(text)
        assert cause in unstarted.run("up", "--no-browser").stderr

    chat.write_text('search_first = "x"')
    assert "no prompt `search_first`, so it is ignored" in unstarted.start().output
    assert "search_first" in unstarted.run("doctor").stdout


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("name: a", "a list of cases"),
        ("- name: a\n\tsay: b", "is not YAML"),
        ("- {name: a, say: b}", "checks nothing"),
        ("- {name: a, say: b, reply: }", "is empty"),
        ("- {name: a, say: b, replies: c}", "replies Extra"),
        ("- {name: a, say: b, reply: '('}", "not a regular expression"),
        ("- {name: a, say: b, reply: c, files: {../x: y}}", "inside the case's own folder"),
        ("- {name: a, say: b, reply: c}\n" * 2, "Two cases"),
    ],
)
def test_a_fault_in_the_cases_is_named(tmp_path, text, cause):
    (file := tmp_path / "cases.yaml").write_text(text)
    with pytest.raises(InvalidError, match=cause):
        cases.load([file])


def test_the_suite_covers_tools_memory_notes_and_several_steps():
    assert {case.kind for case in cases.load(cases.SUITE.iterdir())} >= {
        "files",
        "shell",
        "memory",
        "notes",
        "steps",
    }
