from tests.support.hearth import Session, wait_for
from tests.support.notes import write
from tests.support.scripted_ollama import calls, says
from tests.support.work import Worker


def test_an_exported_session_goes_on_elsewhere_but_asks_permission_again(hearth, ollama, project, tmp_path):
    worker = Worker(hearth, ollama, project, yolo=True)
    worker.turn(
        calls("bash", command="seq 9000; touch x"),
        calls("create_note", note="N", content="x"),
        words="Count\u2028é",
    )
    sent, exported = ollama.chats[-1]["messages"], hearth.run("sessions", "export", worker.session.id).stdout
    (file := tmp_path / "chat.jsonl").write_text(exported + "\n", "utf-8-sig", newline="\r\n")
    original, worker.session = (
        worker.session,
        Session(hearth, hearth.run("sessions", "import", str(file)).stdout.strip()),
    )
    assert worker.session.messages() == original.messages()
    assert worker.request("bash", command="ls")
    assert ollama.chats[-1]["messages"][: len(sent)] == sent
    assert worker.output("read_output", id=1).startswith("1\n2\n")
    assert "no change" in worker.output("undo_note_change")

    lines = exported.splitlines()
    for content, cause in [
        ("", "does not start"),
        ('{"role": "user"}', "not the header"),
        (exported[:-9], f"Line {len(lines)} is not JSON"),
        ("\n".join(line for line in lines if "assistant_message" not in line), "does not follow"),
    ]:
        assert (
            cause in hearth.http.post("/v1/agent/sessions/import", content=content).json()["error"]["message"]
        )
    assert len(hearth.get("/v1/agent/sessions")["items"]) == 2


def test_ask_resumes_by_directory_and_denies_without_a_terminal(hearth, ollama, project):
    write(project, {"a.txt": "Attached words"})
    ollama.will(calls("bash", command="touch x"), says("First."), says("Elsewhere."), says("Again."))
    first = hearth.run("ask", "-C", "project", "--attach", "project/a.txt", "One")
    assert ("--yolo" in first.stderr, (project / "x").exists()) == (True, False)
    hearth.run("ask", "Two")
    assert hearth.run("ask", "-C", "project", "--resume", "Three").stdout == "Again.\n"
    assert ("Attached words" in str(ollama.chats[-1]), "Elsewhere." in str(ollama.chats[-1])) == (True, False)


def test_an_unsaved_session_leaves_nothing_on_disk_or_in_memory(hearth, ollama, project):
    worker = Worker(hearth, ollama, project, save=False)
    worker.turn(calls("bash", command="seq -f quokka%g 5000"), words="I keep a quokka", scope="session")
    assert "not saved" in worker.output("remember", text="I keep a quokka")
    assert len(worker.session.messages()) == 4
    assert hearth.get("/v1/agent/sessions")["items"] == []

    Worker(hearth, ollama, project).turn(words="Something else")
    wait_for(lambda: hearth.get("/v1/memory/status")["total"] == 2)
    hearth.restart()
    assert hearth.http.get(worker.session.path).status_code == 404
    assert not [file for file in hearth.home.glob("*.db*") if b"quokka" in file.read_bytes()]
