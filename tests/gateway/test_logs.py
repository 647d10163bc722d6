import re
import sqlite3
from contextlib import closing

from tests.support.scripted_ollama import Refusal, calls, says


def test_one_id_runs_through_every_service_and_no_words_or_tokens_do(unstarted, ollama):
    unstarted.settings["log_level"] = "INFO"
    hearth = unstarted.start(["up", "--no-browser", "--no-link"])
    hearth.settle()
    session, client = hearth.session(), hearth.client("memory")
    ollama.will(calls("search_knowledge", query="zebra"), says("A zebra."), Refusal(400, "no zebra"))
    reply = hearth.http.post(f"{session.path}/chat", json={"content": "Where is my zebra's bicycle?"})
    session.say("And the other zebra?")
    hearth.put("/v1/kb/notes/Zebra.md", content="zebra")
    client.get("/v1/memory/search", q="zebra")
    client.http.post("/v1/memory", json={"text": ["zebra"]})
    hearth.http.get(link := hearth.post("/v1/signin-links")["path"])
    hearth.http.get("/v1/voice", headers={"x-request-id": "my-script-7"})

    def services_with(request):
        return set(re.findall(rf" {request} hearth\.(\w+): ", hearth.output))

    assert services_with(reply.headers["x-request-id"]) == {"gateway", "agent", "memory", "kb", "modelmgr"}
    assert services_with("my-script-7") == {"gateway", "voice"}
    secrets = [client.token, (hearth.home / "token").read_text(), link.rpartition("=")[2], "code="]
    assert not [each for each in secrets if each in hearth.output]
    assert "zebra" not in hearth.output.lower()


def test_a_bug_is_logged_under_its_id_without_the_text_that_caused_it(hearth, ollama):
    ollama.will(says("Noted."))
    session = hearth.session()
    session.say("zebra")
    with closing(sqlite3.connect(hearth.home / "agent.db")) as database, database:
        database.execute("""UPDATE events SET data = '{"type": "zebra"}' WHERE type = 'user_message'""")
    message = hearth.http.get(session.path).json()["error"]["message"]
    hearth.stop()
    log = hearth.output
    (hearth.folder / "output").write_text("")  # the fixture fails a test that leaves a traceback

    assert re.search(rf"{re.search(r'under (.+);', message)[1]} uvicorn.*ValidationError", log, re.DOTALL)
    assert "zebra" not in log
