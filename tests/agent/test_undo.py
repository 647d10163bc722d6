import os
import shutil
import subprocess
import time
from contextlib import suppress

from hypothesis import given, settings
from hypothesis import strategies as st

from hearth_agent.workspace import snapshots
from hearth_agent.workspace.boundaries import Boundaries
from hearth_agent.workspace.undo import differences, restore
from hearth_common.settings import load_settings
from tests.support.hearth import wait_for
from tests.support.notes import write
from tests.support.scripted_ollama import calls
from tests.support.work import Worker, tree


def test_a_turn_is_undone_whole_without_touching_git_and_the_undo_can_be_undone(worker, ollama, project):
    write(project, {"a.txt": "a", "old/b.txt": "b", "data/kept.db": "ignored", ".gitignore": "data"})
    subprocess.run("git init -q && git add a.txt", shell=True, cwd=project, check=True)
    before = tree(project)
    worker.turn(
        calls("edit", path="a.txt", old="a", new="b"),
        calls("bash", command="rm -r data; mv old new; chmod +x a.txt; ln -s a.txt link"),
        calls("write", path="made/here/c.txt", content="c"),
    )
    after = tree(project)
    worker.hearth.restart()
    undone = worker.undo()
    assert (tree(project), undone["kept"]) == (before, [])
    worker.turn()
    assert "Undid the changes" in ollama.last_message
    assert worker.hearth.http.post(f"{worker.session.path}/undo").status_code == 409
    worker.undo(turn=undone["redo"])
    assert tree(project) == after


def test_an_undo_leaves_what_the_owner_changed_and_goes_back_turn_by_turn(worker, project):
    worker.result("bash", command="echo 1 > a; echo 1 > b")
    write(project, {"own": "the owner's"})
    worker.result("bash", command="echo 2 > a; echo 2 > b")
    write(project, {"b": "the owner's"})
    assert (worker.undo()["kept"], (project / "a").read_text()) == (["b"], "1\n")
    worker.result("undo_file_changes")
    assert {path.name: path.read_text() for path in project.iterdir()} == {
        "b": "the owner's",
        "own": "the owner's",
    }


def test_what_has_no_copy_is_moved_back_or_named_and_never_deleted(worker, project):
    write(project, {"app/node_modules/m.js": "m", "app/a.js": "a", ".venv/pyvenv.cfg": "", ".venv/lib": "l"})
    before = tree(project)
    for command in ("mv app app2", "mv app/node_modules aside"):
        worker.result("bash", command=command)
        assert (worker.undo()["kept"], tree(project)) == ([], before)
    worker.result("bash", command="mv app/node_modules aside; mkdir app/node_modules; rm -r .venv")
    assert ".venv" in worker.undo()["kept"]
    assert (project / "aside/m.js").exists()
    assert worker.turn(calls("bash", command="mkdir __pycache__ node_modules")).all("files_changed") == []


def test_another_chats_change_during_a_command_is_not_undone_with_it(hearth, ollama, project):
    slow, quick = (Worker(hearth, ollama, project, yolo=True) for _ in range(2))
    ollama.will(calls("bash", command="touch slow; sleep 30"))
    with slow.session.stream("Go"):
        wait_for((project / "slow").exists)
        quick.result("write", path="quick", content="x")
    slow.session.cancel()
    assert slow.undo()["restored"] == ["slow"]


def test_what_a_command_did_before_a_crash_can_be_undone(hearth, ollama, project):
    write(project, {"a": "precious"})
    worker = Worker(hearth, ollama, project, yolo=True)
    ollama.will(calls("bash", command="rm a; sleep 5"))
    with worker.session.stream("Go"):
        wait_for(lambda: not (project / "a").exists())
    hearth.kill()
    time.sleep(2.1)
    write(project, {"later": "the owner's"})
    hearth.start()
    assert hearth.run("sessions", "undo", worker.session.id).stdout.startswith("Undid the changes to a.")
    assert (project / "a").read_text() == "precious"


def test_the_request_says_what_is_too_large_to_undo(worker, project):
    def grow(name, size):
        (project / name).touch()
        os.truncate(project / name, size)

    grow("film.mov", snapshots.MAX_FILE_BYTES + 1)
    assert "cannot be undone: film.mov" in worker.request("bash", command="touch x")["warnings"][0]
    worker.result("bash", command="mv film.mov moved.mov")
    assert (worker.undo()["kept"], (project / "film.mov").exists()) == ([], True)
    for number in range(11):
        grow(f"{number}.raw", snapshots.MAX_FILE_BYTES)
    assert "too large" in worker.request("bash", command="touch x")["warnings"][0]


paths = st.lists(st.sampled_from("ab"), min_size=1, max_size=3).map("/".join)
actions = st.lists(
    st.tuples(st.sampled_from(["write", "folder", "link", "remove", "mode"]), paths, paths), max_size=5
)


def act(root, script):
    for action, name, other in script:
        path = root / name
        if os.path.realpath(path.parent) != str(path.parent):
            continue
        with suppress(OSError):
            if action != "mode":
                shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink(
                    missing_ok=True
                )
            path.parent.mkdir(parents=True, exist_ok=True)
            match action:
                case "write":
                    path.write_text(other)
                case "folder":
                    path.mkdir()
                case "link":
                    path.symlink_to(other)
                case "mode":
                    path.chmod(0o700)


@settings(max_examples=80)
@given(actions, st.lists(actions, max_size=3))
def test_any_run_of_changes_is_undone_exactly(tmp_path_factory, start, calls_made):
    root, home = tmp_path_factory.mktemp("work"), tmp_path_factory.mktemp("home")
    workspace, copies = (
        Boundaries(load_settings(home=home)).workspace(str(root)),
        snapshots.Snapshots(home / "undo"),
    )
    act(root, start)
    before, changes = tree(root), []
    for script in calls_made:
        state = copies.of_folder(root, snapshots.survey(workspace))
        act(root, script)
        changes += differences(state, copies.of_folder(root, snapshots.survey(workspace)))
    copies.sweep({each.before.content for each in changes if each.before})
    assert restore(copies, changes)[1] == []
    assert tree(root) == before
