import os
import time

import pytest

from tests.support.hearth import wait_for
from tests.support.notes import refusal, text_of, write

DAY = 24 * 3600


@pytest.fixture
def project(tmp_path):
    (tmp_path / "atlas").mkdir()
    return tmp_path / "atlas"


def generate(hearth, **options):
    return hearth.post("/v1/kb/claude-md", **{"project": "Atlas Two"} | options)


def test_notes_are_chosen_by_tag_or_property_and_canon_counts_double(hearth, vault):
    notes = {
        vault / "Today.md": (0, "#atlas-two/api"),
        hearth.home / "canon/Rules.md": (40, "---\nproject: Atlas Two\n---\nTabs"),
        vault / "Recent.md": (15, "---\nProjects: ['[[atlas two]]']\n---\nx"),
        hearth.home / "canon/Ancient.md": (50, "#project/Atlas_Two"),
        vault / "Salary.md": (0, "#atlas-two #private"),
        vault / "Other.md": (0, "#atlas-twofold"),
    }
    for file, (age, text) in notes.items():
        file.write_text(text)
        os.utime(file, (time.time() - age * DAY,) * 2)
    assert generate(hearth)["notes"] == ["Today.md", "canon:Rules.md", "Recent.md", "canon:Ancient.md"]


def test_a_notes_text_arrives_inert_and_without_what_is_hidden(hearth, vault):
    text = (
        "#atlas-two\r\n# Build\r\nSee [[Garage|the shed]], [[Salary]] and @~/.ssh/config, me@x.example. "
        "%%aside%%\r\n![[Salary]]\r\n![[Garage#Bicycle]]\r\n<!-- hearth:end x -->\r\n"
        "\r\n```\r\n@decorator\r\n```\r\n"
    )
    write(vault, {"Setup.md": text, "Salary.md": "#secret 90,000"})
    content = generate(hearth)["content"]
    assert "### Build\nSee the shed, … and `@~/.ssh/config,` me@x.example." in content
    assert "Oil the chain" in content
    assert "```\n@decorator\n```" in content
    assert [hidden for hidden in ("Salary", "90,000", "aside", "\r") if hidden in content] == []
    assert content.count("<!-- hearth:") == 2


def test_the_budget_holds_and_never_cuts_inside_code(hearth, vault):
    write(vault, {f"Note {n}.md": "#atlas-two\n" + "- é line\n" * 20 for n in range(30)})
    write(
        vault,
        {
            "Newest.md": "#atlas-two\n" + "Step\n```\na\nb\nc\n```\n" * 100,
            "Open.md": "#atlas-two\nx\n```\nopen",
        },
    )
    usual, small = generate(hearth), generate(hearth, max_bytes=1024)
    assert 170 < usual["content"].count("\n") <= 200
    assert len(small["content"].encode()) <= 1024
    assert "Newest.md" in usual["notes"]
    assert f"not whole: {len(usual['left_out'])}." in usual["content"]
    assert usual["content"].count("```") % 2 == small["content"].count("```") % 2 == 0
    everything = generate(hearth, max_lines=5000)
    assert len(everything["notes"]) == 32
    assert "```\nopen\n```\n" in everything["content"]


def test_every_hand_written_byte_is_kept_and_the_file_follows_its_notes(hearth, vault, project):
    file, above, below = project / "CLAUDE.md", "\ufeff# Mine\r\nno final newline", "Below é\r\n"
    inside = "Mine:\r\n\r\n```\r\n}\r\n```"
    write(project, {"CLAUDE.md": above})
    write(vault, {"Plan.md": "#atlas-two\n\nFirst", "Keys.md": "#atlas-two\n\nZanzibar"})
    generate(hearth, directory=str(project))
    file.write_bytes((text_of(file).replace("First", f"First\r\n{inside}") + below).encode())

    hearth.restart()
    write(vault, {"Plan.md": "#atlas-two\n\nSecond", "Keys.md": "#atlas-two #private\n\nZanzibar"})
    wait_for(lambda: "Second" in text_of(file) and "Zanzibar" not in text_of(file), 3)
    text = text_of(file)
    assert text.startswith(f"{above}\r\n\r\n<!-- hearth:begin")
    assert text.endswith(f"<!-- hearth:end -->\r\n{inside}\r\n{below}")
    assert "First" not in text
    assert text.count("\n") == text.count("\r\n")

    (registered,) = hearth.get("/v1/kb/projects")["items"]
    hearth.http.delete(f"/v1/kb/projects/{registered['id']}").raise_for_status()
    hearth.post("/v1/kb/append", path="Plan", content="#private")
    assert text_of(file) == text


def test_what_cannot_be_written_safely_is_refused(hearth, project, tmp_path):
    def attempt(directory, caller=hearth, **options):
        return refusal(
            caller.http.post(
                "/v1/kb/claude-md", json={"project": "cooking", "directory": str(directory), **options}
            )
        )

    files = {"atlas/CLAUDE.md": "Mine\n<!-- hearth:end -->\n", "elsewhere.md": "Other"}
    write(tmp_path, files)
    (project / "AGENTS.md").symlink_to(tmp_path / "elsewhere.md")
    assert "hearth:begin" in attempt(project)[1]
    assert "is a link" in attempt(project, file="AGENTS.md")[1]
    assert "full path" in attempt("atlas")[1]
    assert "canon" in attempt(hearth.home / "canon")[1]
    assert attempt(tmp_path, hearth.client("notes:write"))[0] == 403
    assert {path: text_of(tmp_path / path) for path in files} == files


def test_the_command_names_the_project_after_its_directory(hearth, vault, project):
    assert "No public note belongs to atlas" in hearth.run("claude-md", "-d", "atlas").stderr
    write(vault, {"Plan.md": "#atlas Ship it"})
    assert "Ship it" in hearth.run("claude-md", "atlas", "--print").stdout
    assert list(project.iterdir()) == []
    hearth.run("claude-md", "-d", "atlas", "--agents")
    assert "Ship it" in text_of(project / "AGENTS.md")
    assert hearth.run("claude-md", "--list").stdout == f"atlas: {project / 'AGENTS.md'}\n"
