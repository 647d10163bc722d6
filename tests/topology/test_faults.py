"""Each test leaves every service running again."""

import threading

import pytest

from tests.support.hearth import wait_for
from tests.support.notes import refusal, text_of
from tests.support.refining import LARGE, ended, polish, refine, refine_calls
from tests.support.scripted_ollama import says

pytestmark = pytest.mark.xdist_group("topology")


@pytest.fixture
def hearth(topology):
    wait_for(lambda: topology.hearth.health() == "ok")
    return topology.hearth


@pytest.fixture
def gate(topology):
    gate = threading.Event()
    topology.ollama.chats.clear()
    topology.ollama.responders[LARGE] = lambda request: [gate, *polish(request)]
    yield gate
    gate.set()


def assert_refined_once(topology, job):
    state = ended(topology.hearth, job, 60)
    assert text_of(topology.vault / state["path"]) == "Rough.\n\nPolished.", state
    assert len(topology.hearth.get("/v1/kb/history", path=state["path"])["items"]) == 2


def test_the_hosts_command_works_and_only_mounted_folders_are_written(topology, hearth):
    topology.ollama.will(says("Hello."))
    assert hearth.run("ask", "Hi").stdout == "Hello.\n"
    assert f"{hearth.url}/signin?code=" in topology.output("gateway")
    hearth.post("/v1/kb/claude-md", project="x", directory=str(topology.folder / "Hearth/projects"))
    elsewhere = hearth.http.post("/v1/kb/claude-md", json={"project": "x", "directory": str(topology.folder)})
    assert "set HEARTH_PROJECTS" in refusal(elsewhere)[1]


@pytest.mark.parametrize("end", ["kill", "terminate"])
def test_a_worker_ended_mid_refine_goes_at_once_and_costs_a_retry(topology, hearth, gate, end):
    job = refine(hearth, f"Worker {end}.md", draft="Rough.")
    wait_for(lambda: refine_calls(topology.ollama))
    (worker,) = topology.processes["worker"]
    getattr(worker, end)()
    worker.wait(10)
    topology.kill("worker")
    topology.start("worker")
    gate.set()
    assert_refined_once(topology, job)


@pytest.mark.parametrize("fault", ["flushed", "restarted"])
def test_jobs_outlive_redis(topology, hearth, gate, fault):
    running, queued = (refine(hearth, f"{fault} {number}.md", draft="Rough.") for number in range(2))
    wait_for(lambda: refine_calls(topology.ollama) and topology.redis.llen("rq:queue:hearth"))
    if fault == "flushed":
        topology.redis.flushall()
    else:
        topology.stores["redis"].close()
        wait_for(lambda: "waiting for Redis" in hearth.get(f"/v1/jobs/{queued}")["message"])
        topology.restart_store("redis")
    gate.set()
    for job in (running, queued):
        assert_refined_once(topology, job)


def test_modelmgr_killed_mid_swap_finishes_the_job_and_brings_the_chat_back(topology, hearth, gate):
    ollama = topology.ollama
    job = refine(hearth, "Swap.md", draft="Rough.")
    wait_for(lambda: refine_calls(ollama) and ollama.resident == [LARGE])
    topology.kill("modelmgr")
    topology.start("modelmgr")
    gate.set()
    assert_refined_once(topology, job)
    wait_for(lambda: ollama.resident == ["test:1b"])
    assert all(len(resident) == 1 for resident in ollama.loads)


@pytest.mark.parametrize(("service", "missing"), [("memory", "memory"), ("kb", "notes")])
def test_chat_goes_on_without_a_service_and_says_so(topology, hearth, service, missing):
    topology.kill(service)
    topology.ollama.will(says("Noted."))
    turn = hearth.session().say(words := f"I keep bees while {service} is down.")
    assert (turn.text, hearth.health()) == ("Noted.", "degraded")
    assert turn.one("context")["notices"][0].startswith(f"Answered without {missing}.")
    topology.start(service)
    wait_for(lambda: words in hearth.http.get("/v1/memory").text)


def test_a_wiped_vector_store_refills_and_keywords_serve_meanwhile(topology, hearth):
    def finds(query):
        return "Bike.md" in [hit["path"] for hit in hearth.get("/v1/kb/search", q=query)["items"]]

    hearth.put("/v1/kb/notes/Bike.md", content="Oil the chain.")
    wait_for(lambda: finds("cycling"))
    topology.stores["qdrant"].close()
    assert (finds("oil"), finds("cycling")) == (True, False)
    wait_for(lambda: "Qdrant" in (hearth.get("/v1/kb/status")["problem"] or ""))
    topology.restart_store("qdrant")
    wait_for(lambda: finds("cycling"))


def test_three_workers_do_each_job_once_for_one_swap(topology, hearth, gate):
    for _ in range(2):
        topology.start("worker")
    wait_for(lambda: topology.ollama.resident == ["test:1b"])
    topology.ollama.loads.clear()
    jobs = [refine(hearth, f"Many {number}.md", draft="Rough.") for number in range(5)]
    wait_for(lambda: len(hearth.get("/v1/modelmgr")["background"]) == 3)
    gate.set()
    for job in jobs:
        assert_refined_once(topology, job)
    assert len(refine_calls(topology.ollama)) == 5
    assert topology.ollama.loads.count([LARGE]) == 1


def test_each_process_ends_when_it_is_told_to_and_the_data_opens_under_hearth_up(topology, hearth):
    """The last, since it stops them."""
    for process in (process for processes in topology.processes.values() for process in processes):
        process.terminate()
        assert process.wait(10) == 0
    assert "No Hearth is running" in hearth.run("jobs").stderr

    hearth.home = topology.folder / "data"
    hearth.restart(
        home=hearth.home, vault=topology.vault, ollama_url=topology.ollama.url, embed_model="ollama:embed"
    )
    try:
        hearth.put("/v1/kb/notes/Moved.md", content="A loaf.")
        wait_for(lambda: hearth.get("/v1/kb/search", q="cycling")["items"])
        assert hearth.get("/v1/jobs")["items"]
    finally:
        hearth.stop()
