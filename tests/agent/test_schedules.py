import os
import threading
import time
from datetime import UTC, datetime, timedelta

import pytest

from tests.support.hearth import Session, wait_for
from tests.support.scripted_ollama import Refusal, calls, says


@pytest.fixture
def desktop(unstarted, tmp_path):
    """A stand-in for notify-send. Gives what it has been told."""
    (program := tmp_path / "bin/notify-send").parent.mkdir()
    program.write_text(f'#!/bin/sh\nprintf "%s\\n" "$@" >> {tmp_path}/told\n')
    program.chmod(0o700)
    (tmp_path / "told").touch()
    unstarted.variables["PATH"] = f"{program.parent}:{os.environ['PATH']}"
    return (tmp_path / "told").read_text


@pytest.fixture
def hearth(unstarted, tagger, desktop):
    unstarted.settings |= {"quiet_seconds": 0.05, "timezone": "Asia/Singapore"}
    unstarted.start().settle()
    return unstarted


def soon(seconds=0.3):
    return (datetime.now(UTC) + timedelta(seconds=seconds)).isoformat()


def inbox(hearth):
    return hearth.get("/v1/inbox")["items"]


def latest(hearth, status, count=1):
    return wait_for(
        lambda: len(items := inbox(hearth)) == count and items[0]["status"] == status and items[0]
    )


def change(hearth, schedule, **fields):
    return hearth.http.patch(f"/v1/schedules/{schedule['id']}", json=fields).raise_for_status().json()


def test_times_are_shown_back_in_the_zone(hearth):
    made = hearth.post(
        "/v1/schedules",
        prompt="x",
        when="weekdays at 09:00",
        timezone="europe/berlin",
        start="2088-03-25T12:00",
    )
    assert made["next_runs"][:2] == ["2088-03-26T09:00:00+01:00", "2088-03-29T09:00:00+02:00"]
    assert len(made["next_runs"]) == 5
    (due,) = map(
        datetime.fromisoformat, hearth.post("/v1/schedules/preview", when="in 2 minutes")["next_runs"]
    )
    assert (due.utcoffset(), due.timestamp()) == (timedelta(hours=8), pytest.approx(time.time() + 120, abs=5))
    for fields, cause in [
        ({"when": "2020-01-01 09:00"}, "has passed"),
        ({"when": "daily", "timezone": "Mars"}, "no time zone"),
        ({"when": "daily", "timezone": "UTC-13:30"}, "no time zone"),
    ]:
        assert cause in hearth.http.post("/v1/schedules", json={"prompt": "x"} | fields).text


def test_a_zone_may_be_given_as_an_offset(hearth):
    offsets = {"UTC+5:30": "+05:30", "gmt+05:45": "+05:45", "-3:30": "-03:30", "UTC -08:00": "-08:00"}
    offsets |= {f"UTC+{each}": f"+0{each}" for each in ("3:30", "4:30", "6:30", "8:45", "9:30")}
    for typed, offset in offsets.items():
        times = hearth.post("/v1/schedules/preview", when="0 9 1 */3 *", timezone=typed)["next_runs"]
        assert {each[11:] for each in times} == {f"09:00:00{offset}"}


def test_a_reminder_in_a_chat_needs_no_model_and_reaches_the_desktop(hearth, ollama, desktop):
    session = hearth.restart(turn_policy="guided").session()
    assert session.say("Remind me to call <Mum> on 4/5 at 9pm").text == "Do you mean 4 May or 5 April?"
    assert "at 21:00 +08" in session.say("4 May").text
    assert "call <Mum>" in session.say("list tasks").text
    session.say("Remind me in 1 second to -stretch & yawn")
    assert latest(hearth, "done")["title"] == "-stretch & yawn"
    assert wait_for(desktop).endswith("--\nReminder\n-stretch &amp; yawn\n")
    assert len(hearth.get("/v1/schedules")["items"]) == 1
    assert "test:1b" not in [chat["model"] for chat in ollama.chats]


def test_a_series_keeps_its_end_and_zone_after_a_restart(hearth):
    when = "every day at 8am UTC+5:30 for 2 days"
    schedule = hearth.post("/v1/schedules", prompt="x", when=when, start="2088-01-10T12:00")
    next_runs = hearth.restart().get(f"/v1/schedules/{schedule['id']}")["next_runs"]
    assert next_runs == ["2088-01-11T10:30:00+08:00", "2088-01-12T10:30:00+08:00"]
    response = hearth.http.post("/v1/schedules/preview", json={"when": "morgen um 9"})
    assert (response.status_code, response.json()["error"]["code"]) == (400, "unknown_time")


def test_a_client_that_tells_the_owner_keeps_the_desktop_quiet(hearth, desktop):
    hearth.post("/v1/schedules", prompt="Remind me to stretch", when="in 1 second")
    (item,) = hearth.get("/v1/inbox/news")["items"]
    hearth.http.patch(f"/v1/inbox/{item['id']}", json={"announced": True})
    hearth.post("/v1/schedules", prompt="Remind me to yawn", when="in 1 second")
    assert "stretch" not in wait_for(desktop)


def test_missed_runs_happen_once_and_a_failure_does_not_end_the_series(hearth, ollama):
    schedule = hearth.post("/v1/schedules", prompt="Say hello", when="every 1m", start=soon(1.5))
    hearth.kill()
    time.sleep(1.5)
    ollama.will(Refusal(400, "the model is unwell"), says("Hello."))
    assert "unwell" in latest(hearth.start(), "failed")["text"]
    assert len(hearth.get(f"/v1/schedules/{schedule['id']}")["next_runs"]) == 5
    assert change(hearth, schedule, paused=True)["next_runs"] == []
    hearth.post(f"/v1/schedules/{schedule['id']}/run")
    item = latest(hearth, "done", 2)
    assert Session(hearth, item["session_id"]).messages() == [("user", "Say hello"), ("assistant", "Hello.")]
    assert (item["text"], hearth.get("/v1/agent/sessions", runs=False)["items"]) == ("Hello.", [])
    assert change(hearth, schedule, paused=False, when="every 2h")["meaning"] == "every 2 hours"


def test_runs_never_overlap(hearth, ollama):
    ollama.will([gate := threading.Event(), *says("First.")], says("Second."))
    schedule = hearth.post("/v1/schedules", prompt="Work", when="hourly", start=soon())
    wait_for(lambda: ollama.chats)
    change(hearth, schedule, start=soon())
    time.sleep(0.6)
    assert hearth.http.post(f"/v1/schedules/{schedule['id']}/run").status_code == 409
    assert len(inbox(hearth)) == 1
    gate.set()
    assert latest(hearth, "done", 2)["text"] == "Second."


def test_a_run_has_only_its_schedules_permissions_and_waits_until_the_next_is_due(
    hearth, ollama, worker, project
):
    worker.turn(calls("write", path="a.txt", content="a"), scope="always", covers="tool")
    write = calls("write", path="b.txt", content="b")
    ollama.will(
        write,
        write,
        says("Written."),
        calls("write", path="c.txt", content="c"),
        calls("delete_note", note="Garage"),
    )
    schedule = hearth.post(
        "/v1/schedules", prompt="Go", when="hourly", start=soon(), working_dir=str(project)
    )
    latest(hearth, "waiting")
    change(hearth, schedule, start=soon())
    session = Session(hearth, latest(hearth, "waiting", 2)["session_id"])
    assert "next run was due" in inbox(hearth)[1]["text"]
    assert not (project / "b.txt").exists()

    (request,) = hearth.get(f"{session.path}/permissions")["items"]
    hearth.post(f"/v1/agent/permission/{request['request_id']}", allow=True, scope="always", covers="tool")
    latest(hearth, "done", 2)
    assert hearth.get(f"/v1/schedules/{schedule['id']}")["grants"] == [{"tool": "write", "subject": None}]
    hearth.post(f"/v1/schedules/{schedule['id']}/run")
    session = Session(hearth, latest(hearth, "waiting", 3)["session_id"])
    assert (project / "c.txt").exists()
    assert hearth.get(f"{session.path}/permissions")["items"][0]["tool"] == "delete_note"


def test_the_model_cannot_schedule_work_unasked(worker):
    assert (
        "every day at 09:00" in worker.request("schedule_task", prompt="Tidy", when="daily at 9am")["details"]
    )
    assert worker.hearth.get("/v1/schedules")["items"] == []


def test_the_commands(hearth):
    added = hearth.run(
        "schedule", "add", "weekdays at 09:00", "Remind", "me", "to", "stand", "--allow", "bash:git"
    )
    number = added.stdout.split()[0]
    assert added.stdout.count("09:00 +0800") == 5
    assert "(paused)" in hearth.run("schedule", "pause", number).stdout
    assert "4 May or 5 April" in hearth.run("schedule", "edit", number, "--when", "4/5").stderr
    hearth.run("schedule", "run", number)
    assert hearth.run("inbox", "show", "1").stdout == "Remind me to stand\n"
    hearth.run("schedule", "delete", number)
    assert "Nothing is scheduled" in hearth.run("schedule").stderr


def test_shortcuts_call_no_model_and_are_not_remembered(hearth, ollama):
    session, asked = hearth.session(), len(ollama.read_aheads)
    assert session.say("Hey, what time is it?").text[:8] in {
        f"It is {datetime.now(UTC) + timedelta(hours=8, seconds=lag):%H}" for lag in (0, -5)
    }
    assert "no skills" in session.say("Show skills").text
    assert "Memory:" in hearth.run("ask", "system info").stdout
    assert (ollama.chats, len(ollama.read_aheads), hearth.get("/v1/memory/status")["total"]) == ([], asked, 0)
    ollama.will(says("Noon."), says("I cannot."))
    assert session.say("What time is it in Tokyo?").text == "Noon."
    assert hearth.client("chat").session().say("list tasks").text == "I cannot."


def test_a_grant_never_becomes_a_rule_for_all_chats(hearth, ollama):
    ollama.will(calls("write", path="a.txt", content="a"), says("Done."))
    schedule = hearth.post("/v1/schedules", prompt="Go", when="hourly", start=soon())
    session = Session(hearth, latest(hearth, "waiting")["session_id"])
    hearth.http.delete(f"/v1/schedules/{schedule['id']}")
    (request,) = hearth.get(f"{session.path}/permissions")["items"]
    hearth.post(f"/v1/agent/permission/{request['request_id']}", allow=True, scope="always", covers="tool")
    assert [rule["session_id"] for rule in hearth.get("/v1/agent/rules")["items"]] == [session.id]


def test_an_edit_or_a_move_keeps_what_it_does_not_change(hearth):
    once = hearth.post("/v1/schedules", prompt="x", when="tomorrow at 9am", start="2088-01-10T12:00")
    assert change(hearth, once, timezone="UTC+1")["next_runs"] == ["2088-01-11T09:00:00+01:00"]
    series = hearth.post(
        "/v1/schedules", prompt="x", when="every other Friday at 5pm", start="2088-01-10T12:00"
    )
    later = change(hearth, series, when="every other Friday at 6pm")
    assert [each[:10] for each in later["next_runs"]] == [each[:10] for each in series["next_runs"]]
    moved = hearth.restart(timezone="America/New_York").get(f"/v1/schedules/{series['id']}")
    assert {each[11:16] for each in moved["next_runs"]} == {"18:00"}
