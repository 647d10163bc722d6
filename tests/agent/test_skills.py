from tests.support.notes import write
from tests.support.scripted_ollama import calls
from tests.support.work import Worker


def skill(name, description, body="Steps."):
    return f"---\nname: {name}\ndescription: {description}\n---\n{body}\n"


def test_a_skill_is_matched_by_meaning_named_once_and_loaded_on_use(worker, hearth, ollama, project):
    write(
        project,
        {
            ".agents/skills/tune-up/skill.md": "\ufeff"
            + skill("tune-up", "Use when: a bike squeaks", "Oil it.").replace("\n", "\r\n")
        },
    )
    write(
        project,
        {".agents/skills/other/SKILL.md": skill("misnamed", "x"), ".hearth/skills/bare/SKILL.md": "Text"},
    )
    write(
        hearth.home,
        {
            "skills/tune-up/SKILL.md": skill("tune-up", "The owner's"),
            "skills/taxes/SKILL.md": skill("taxes", "File them"),
            "skills/taxes/references/rates.md": "20%",
        },
    )
    context = worker.turn(words="Hello").one("context")
    assert (context["offered"].count("skill tune-up"), len(context["notices"])) == (0, 2)
    assert worker.turn(words="My bicycle!").one("context")["offered"] == ["skill tune-up"]
    assert worker.turn(words="My bicycle!").one("context")["offered"] == []
    assert "Oil it." not in str(ollama.chats)
    assert worker.output("use_skill", name="tune-up") == "Oil it."

    assert str(hearth.home / "skills/taxes") in worker.output("use_skill", name="taxes")
    assert worker.request("read", path=str(hearth.home / "skills/taxes/references/rates.md")) is None
    assert "20%" in ollama.last_message
    assert "no skill" in Worker(hearth, ollama, project, skills=False).output("use_skill", name="taxes")


def test_a_session_can_name_further_folders_of_skills(hearth, ollama, project, tmp_path):
    write(tmp_path, {"team/ship/SKILL.md": skill("ship", "Release it", "Tag first.")})
    worker = Worker(hearth, ollama, project, skills_paths=[str(tmp_path / "team")])
    assert worker.output("use_skill", name="ship") == "Tag first."


def test_a_learned_skill_needs_permission_and_serves_later_chats(worker, hearth, ollama, tmp_path):
    learn = calls("learn_skill", name="../Bake Bread", description="For: sourdough", procedure="Knead.")
    worker.turn(learn, allow=False)
    assert hearth.get("/v1/agent/skills")["items"] == []
    worker.turn(learn)
    later = Worker(hearth, ollama, tmp_path)
    assert "skill bake-bread" in later.turn(words="I want a loaf").one("context")["offered"]
    assert later.output("use_skill", name="bake-bread") == "Knead."


def test_agents_md_is_read_up_to_the_git_root_and_what_is_left_out_is_shown(hearth, ollama, tmp_path):
    write(
        tmp_path,
        {
            "AGENTS.md": "Beyond.",
            "r/.git/HEAD": "",
            "r/AGENTS.md": "Root.",
            "r/a/agents.md": "\ufeffNear.\r\n",
            "home/AGENTS.md": "Global.",
            "r/b/x": "",
        },
    )
    worker = Worker(hearth, ollama, tmp_path / "r/a")
    worker.turn()
    system = ollama.chats[-1]["messages"][0]["content"]
    assert [line for line in system.split("\n")[3:] if line.endswith(".")] == ["Global.", "Root.", "Near."]

    write(tmp_path, {"r/AGENTS.md": "A long rule.\n" * 2000})
    (tmp_path / "r/b/AGENTS.md").symlink_to(hearth.home / "token")
    worker.turn()
    assert ollama.chats[-1]["messages"][0]["content"] == system
    link, long, _ = Worker(hearth, ollama, tmp_path / "r/b").turn().one("context")["notices"]
    assert ("blocked" in link, "only the first" in long) == (True, True)
    assert len(ollama.chats[-1]["messages"][0]["content"]) < 4000
    Worker(hearth, ollama, tmp_path / "r/a", agents_md=False).turn()
    assert "Near." not in str(ollama.chats[-1])
