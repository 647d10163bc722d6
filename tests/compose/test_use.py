import os
import re

import httpx

from tests.compose.stack import OWNER, WORKERS
from tests.support import refining
from tests.support.hearth import wait_for


def add_note(stack, name, text):
    (stack.home / name).write_text(text)
    added = stack.hearth("kb", "add", name)
    assert added.returncode == 0, added.stderr
    return stack.vault / "Imports" / name


def owner_of(path):
    return path.stat().st_uid, path.stat().st_gid


def test_the_link_in_the_log_signs_a_browser_in(stack):
    link = re.findall(r"http\S+/signin\S+", stack.compose("logs", "gateway"))[-1]
    with httpx.Client(base_url=stack.client.url, trust_env=False, follow_redirects=True) as browser:
        assert browser.get("/v1/kb/status").status_code == 401
        script = re.search(r'<script[^>]* src="([^"]+)"', browser.get(link).text)[1]
        assert browser.get(script).status_code == 200
        assert browser.get("/v1/kb/status").status_code == 200


def test_the_hosts_command_chats_with_a_model_on_loopback(stack):
    answer = stack.hearth("ask", "What is the capital of France?")
    assert "Paris" in answer.stdout, answer.stderr


def test_a_note_in_the_vault_belongs_to_the_owner(stack):
    note = add_note(stack, "Boiler.md", "The boiler is serviced each October.\n")
    assert owner_of(note) == owner_of(note.parent) == owner_of(stack.vault) == OWNER


def test_a_note_written_on_the_host_is_found_by_meaning(stack):
    (stack.vault / "Garage.md").write_text("# Bicycle\nOil the chain every 300 km.\n")
    wait_for(lambda: "Garage.md" in stack.hearth("kb", "search", "lubricating a bike").stdout, 60)


def test_one_of_three_workers_refines_a_note_once(stack):
    def jobs_done_by_each_worker():
        password = stack.inside("worker", "cat", "/secrets/hearth_redis_password")
        redis = ("redis", "redis-cli", "--no-auth-warning", "-a", password)
        workers = stack.inside(*redis, "smembers", "rq:workers").split()
        return [int(stack.inside(*redis, "hget", each, "successful_job_count") or 0) for each in workers]

    text = "the kettle is descaled evry month with citric acid. it takes twenty minuts and two rinses.\n"
    note = add_note(stack, "Kettle.md", text)
    path = note.relative_to(stack.vault).as_posix()
    wait_for(lambda: len(jobs_done_by_each_worker()) == WORKERS)
    started = refining.refine(stack.client, path, instructions="Fix the spelling.", now=True)
    job = refining.ended(stack.client, started, 300)

    assert job["status"] == "done", job
    assert "citric acid" in note.read_text()
    changes = [change["id"] for change in stack.client.get("/v1/kb/history", path=path)["items"]]
    assert changes[:-1] == [job["change"]]
    assert owner_of(note) == OWNER
    assert sorted(wait_for(lambda: any(done := jobs_done_by_each_worker()) and done)) == [0, 0, 1]


def test_claude_md_is_written_in_the_projects_folder_and_nowhere_else(stack):
    (stack.vault / "Orchard.md").write_text("---\ntags: [orchard]\n---\nPrune the pears in February.\n")
    inside, outside = stack.projects / "orchard", stack.home / "orchard"
    for folder in (inside, outside):
        folder.mkdir()
        os.chown(folder, *OWNER)

    wait_for(lambda: stack.hearth("claude-md", "-d", inside).returncode == 0, 30)
    assert "pears" in (inside / "CLAUDE.md").read_text()
    assert owner_of(inside / "CLAUDE.md") == OWNER

    refused = stack.hearth("claude-md", "-d", outside)
    assert refused.returncode == 1
    assert f"To use {outside}, set HEARTH_PROJECTS" in refused.stderr
    assert not any(outside.iterdir())
