"""Hearth is killed with SIGKILL at random, in the middle of every kind of write."""

import random
import re
import sqlite3
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from tests.endurance.workload import WRITERS, reply_to
from tests.support import refining
from tests.support.hearth import wait_for
from tests.support.topology import running_topology

SEED = 11
KILLS, KILLS_IN_SHORT = 200, 5
MOST_SECONDS_BETWEEN = 1.0
VICTIMS = ["agent", "memory", "kb", "modelmgr", "gateway", "worker"]


def soak(hearth, home, vault, full, kill, revive):
    chance = random.Random(SEED)
    writers = [kind(hearth, vault, random.Random(chance.random())) for kind in WRITERS]
    for _ in range(kills := KILLS if full else KILLS_IN_SHORT):
        killed = threading.Event()
        with ThreadPoolExecutor(len(writers)) as pool:
            writing = [pool.submit(writer.run, killed) for writer in writers]
            time.sleep(chance.uniform(0, MOST_SECONDS_BETWEEN))
            killed.set()
            kill(chance)
        for each in writing:
            each.result()
        revive()
        for writer in writers:
            writer.check()
    hearth.settle(120)
    for writer in writers:
        writer.check_at_rest()
    for file in home.glob("*.db"):
        with closing(sqlite3.connect(file)) as database:
            assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    counts = {type(writer).__name__: len(writer.acknowledged) for writer in writers}
    print(f"\n{kills} kills. Acknowledged: {counts}. Turns that broke off: {writers[0].interrupted}.")
    assert all(counts.values())


def test_under_hearth_up(unstarted, ollama, vault, full):
    refining.install(ollama)
    ollama.responders["test:1b"] = reply_to

    def revive():
        assert "Traceback" not in hearth.output, hearth.output
        hearth.start()

    hearth = unstarted.restart(**refining.SETTINGS)
    soak(hearth, hearth.home, vault, full, lambda _: hearth.kill(), revive)


def test_as_separate_services(full):
    """One or two of them die each time, and now and then Redis loses all that it held."""
    dead = []

    def kill(chance):
        dead.extend(chance.sample(VICTIMS, chance.randint(1, 2)))
        for name in dead:
            topology.kill(name)
        if chance.random() < 0.1:
            topology.redis.flushall()

    def revive():
        while dead:
            topology.start(dead.pop())
        hearth.process = topology.processes["gateway"][0]
        wait_for(lambda: hearth.health() == "ok", 60)

    with running_topology() as topology:
        hearth, topology.ollama.responders["test:1b"] = topology.hearth, reply_to
        soak(hearth, topology.folder / "data", topology.vault, full, kill, revive)
        for name in VICTIMS:  # rq prints a traceback of its own for a job that Redis has forgotten
            assert not re.search(r"hearth_\w+/\S+\.py", topology.output(name)), topology.output(name)
