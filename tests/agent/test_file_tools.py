import base64
import json
import os
import re
from io import BytesIO

from PIL import Image

from tests.support.hearth import until
from tests.support.notes import write
from tests.support.scripted_ollama import Model, calls, says
from tests.support.work import Worker


def test_a_file_is_read_with_line_numbers_and_in_pages(worker, project):
    write(
        project,
        {"short.txt": "one\r\ntwo\r\n", "long.txt": "a line of text\n" * 3000, "wide.txt": "word " * 9000},
    )
    assert worker.output("read", path="short.txt") == "1| one\n2| two"
    assert worker.output("read", path="short.txt", offset=2, limit=1) == "2| two"
    following = int(re.search(r"offset=(\d+)", worker.output("read", path="long.txt"))[1])
    assert worker.output("read", path="long.txt", offset=following).startswith(f"{following}| a line")
    more = json.loads(re.search(r"read_output (\{.*\})", worker.output("read", path="wide.txt"))[1])
    assert worker.output("read_output", **more).startswith("word word")

    (project / "data.bin").write_bytes(b"\x7fELF\0\0\1\2\3" * 9)
    os.mkfifo(project / "pipe")
    worker = Worker(worker.hearth, worker.ollama, project)  # the pages have filled the first chat
    for path, cause in [
        ("data.bin", "not a text"),
        ("pipe", "not an ordinary"),
        ("Shrt.txt", "Similar: short.txt"),
        ("x" * 300, "too long"),
    ]:
        assert cause in worker.output("read", path=path)


def test_write_keeps_json_as_it_is_written_and_makes_folders(worker, project):
    content = '{"b":  1.0,\n"a": [ ]}'
    assert worker.output("write", path="new/data.json", content=content) == "Created new/data.json."
    assert (project / "new/data.json").read_bytes() == content.encode()


def test_encodings_line_endings_and_modes_survive_every_kind_of_change(worker, project):
    for encoding, bom in [
        ("utf-8", ""),
        ("utf-8", "\ufeff"),
        ("cp1252", ""),
        ("utf-16-le", "\ufeff"),
        ("utf-16-be", "\ufeff"),
    ]:
        (file := project / "menu.txt").write_bytes(f"{bom}café\r\ntea\r\n".encode(encoding))
        file.chmod(0o751)
        worker.turn(
            calls("edit", path="menu.txt", old="café", new="crème\nbrûlée"),
            calls("apply_diff", path="menu.txt", diff="@@ -7 +7 @@\n-tea\n+thé"),
            calls("append", path="menu.txt", content="eau"),
        )
        assert file.read_bytes() == f"{bom}crème\r\nbrûlée\r\nthé\r\neau\r\n".encode(encoding)
        worker.result("write", path="menu.txt", content="é\n")
        assert (file.read_bytes(), file.stat().st_mode & 0o777) == (f"{bom}é\r\n".encode(encoding), 0o751)
    file.write_bytes("café\n".encode("cp1252"))
    assert "has no '茶'" in worker.output("edit", path="menu.txt", old="café", new="茶")


def test_an_edit_made_while_the_request_waits_is_not_overwritten(worker, ollama, project):
    write(project, {"a.txt": "old\n"})
    ollama.will(calls("edit", path="a.txt", old="old", new="model"), says("Sorry."))
    with worker.session.stream("Go") as events:
        request = until(events, "permission_required").data
        assert request["details"].endswith("-old\n+model")
        write(project, {"a.txt": "old\nthe owner's\n"})
        worker.hearth.post(f"/v1/agent/permission/{request['request_id']}", allow=True)
        assert "changed meanwhile" in until(events, "tool_result").data["output"]
    assert (project / "a.txt").read_text() == "old\nthe owner's\n"


def test_searches_pass_over_what_is_ignored_built_or_secret(worker, project):
    names = [
        "a.py",
        "src/B.PY",
        "src/c.js",
        "src/gen.py",
        "build/d.py",
        "node_modules/e.py",
        ".env",
        ".git/f.py",
    ]
    write(
        project,
        dict.fromkeys(names, "x\nfind(me)\n") | {".gitignore": "build/\n", "src/.gitignore": "gen.py"},
    )
    (project / "link.py").symlink_to(".env")
    assert worker.output("glob", pattern="*.py") == "a.py\nsrc/B.PY"
    assert worker.output("glob", pattern="src/**/*.{py,js}") == "src/B.PY\nsrc/c.js"
    assert (
        worker.output("grep", pattern="FIND(me")
        == "a.py:2: find(me)\nsrc/B.PY:2: find(me)\nsrc/c.js:2: find(me)"
    )
    assert worker.output("grep", pattern=r"^f\w+", path="build") == "build/d.py:2: find(me)"
    assert worker.output("list_dir", path="src") == ".gitignore\nB.PY\nc.js\ngen.py"


def test_secrets_and_hearths_own_data_are_blocked_even_with_yolo(hearth, ollama, tmp_path):
    write(
        tmp_path,
        {
            "p/.env": "A=1",
            "p/k.PEM": "A=1",
            "p/.ssh/config": "A=1",
            "p/.env.example": "A=",
            "p/.git/config": "",
        },
    )
    (tmp_path / "p/innocent").symlink_to(hearth.home / "token")
    worker = Worker(hearth, ollama, tmp_path, yolo=True)
    for path in ("p/.env", "p/k.PEM", "p/.ssh/config", "p/innocent", "p/../home/agent.db"):
        assert "blocked" in worker.output("read", path=path)
        assert "blocked" in worker.output("write", path=path, content="")
    assert "not written" in worker.output("write", path="p/.git/config", content="x")
    assert worker.output("read", path="p/.env.example") == "1| A="
    assert "No file" in worker.output("grep", pattern=(hearth.home / "token").read_text())
    for folder in (hearth.home, tmp_path / "absent", "relative"):
        assert hearth.http.post("/v1/agent/session", json={"working_dir": str(folder)}).status_code == 400


def attached(name, content):
    return {"name": name, "data": base64.b64encode(content).decode()}


def test_files_and_images_reach_a_model_that_can_see_and_never_the_memory(hearth, ollama, project):
    Image.new("RGB", (3000, 1500), "red").save(picture := project / "shot.png")
    files = [
        attached("shot.png", picture.read_bytes()),
        attached("log.txt", "I am Zed. ".encode("utf-16") * 3000),
    ]
    session = hearth.session()
    refusal = hearth.http.post(f"{session.path}/chat", json={"content": "Look", "attachments": files})
    assert "test:1b cannot see" in refusal.json()["error"]["message"]

    ollama.models["test:1b"] = Model(capabilities=("completion", "tools", "vision"))
    hearth.restart()
    ollama.will(says("Red."))
    session.say("Look", attachments=files)
    message = ollama.chats[-1]["messages"][-1]
    assert Image.open(BytesIO(base64.b64decode(message["images"][0]))).size == (1536, 768)
    assert all(part in message["content"] for part in ("I am Zed", "read_output", "Look"))
    assert session.messages() == [("user", "Look"), ("assistant", "Red.")]

    Worker(hearth, ollama, project).result("read", path="shot.png")
    assert ollama.chats[-1]["messages"][-1]["images"] == message["images"]
    assert "Zed" not in hearth.http.get("/v1/memory").text


def test_path_with_other_spaces_or_normalization_opens_the_only_match(worker, project) -> None:
    on_disk, typed = "Cafe\u0301/d’été 9.41\u202fAM.txt", "Caf\u00e9/d'été 9.41 AM.txt"
    write(project, {on_disk: "one\n", "a\u00a0b": "x", "a\u202fb": "y"})
    assert worker.output("read", path=typed) == "1| one"
    worker.result("edit", path=typed, old="one", new="two")
    assert (project / on_disk).read_text() == "two\n"
    assert "There is no file a b" in worker.output("read", path="a b")


def test_respelled_path_gets_the_same_access_checks(worker, project, tmp_path) -> None:
    write(tmp_path, {"outside.txt": "outside", "project/.env": "PIN=4411"})
    (project / "my\u202fsettings").symlink_to(project / ".env")
    (project / "my\u202flink").symlink_to(tmp_path / "outside.txt")
    assert "is blocked" in worker.output("read", path="my settings")
    assert worker.request("read", path="my link")["details"] == str(tmp_path / "outside.txt")
