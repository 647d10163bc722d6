"""The scheduler against a model of Ollama, in simulated time, under random turns, cancels and failures."""

import asyncio
import selectors
from collections import Counter
from contextlib import suppress

from hypothesis import given, settings
from hypothesis import strategies as st

from hearth_common.errors import HearthError, UnavailableError
from hearth_common.tasks import now, running
from hearth_modelmgr.background import OVERDUE_SECONDS, Background
from hearth_modelmgr.residency import Need, Residency
from hearth_modelmgr.scheduler import Scheduler

BUDGET = 10
LULL = 20
CHAT, FAST, LARGE = Need("chat", 6), Need("fast", 3), Need("large", 9)
ROLES = {CHAT: "chat", FAST: "fast", LARGE: "refine"}


class Clock(selectors.DefaultSelector):
    """Skips ahead where a real one would sleep."""

    time = 0.0

    def select(self, timeout=None):
        assert timeout is not None, "deadlock"
        self.time += timeout
        return []


def simulate(story):
    clock = Clock()
    loop = asyncio.SelectorEventLoop(clock)
    loop.time = lambda: clock.time
    with asyncio.Runner(loop_factory=lambda: loop) as runner:
        return runner.run(story())


class World:
    """Ollama loads whatever it is asked to, stops a second after a hang-up, and unloads only when idle."""

    def __init__(self):
        self.loaded, self.busy, self.expiring = {}, Counter(), set()
        self.in_turns, self.loads, self.faults = Counter(), [], []
        self.down_until = self.in_jobs = 0
        self.scheduler = Scheduler()
        self.residency = Residency(self, BUDGET, is_pinned=lambda _: False)
        self.background = Background(self.scheduler, self.residency, self, LULL)

    async def resident(self):
        await self._reach()
        return await asyncio.sleep(0.01, dict(self.loaded))

    async def unload(self, name):
        await self._reach()
        if self.in_turns[name]:
            self.faults.append(f"{name} was unloaded during a turn")
        self.expiring.add(name)
        self._expire()

    async def model(self):
        return CHAT

    async def restore(self):
        async with self.residency.hold(CHAT):
            await self.call(CHAT, 1)
        return False

    async def call(self, need, seconds, *, fails=False):
        await self._reach()
        self.busy[need.name] += 1
        try:
            await asyncio.sleep(0.05)  # before the model shows as loaded
            self.expiring.discard(need.name)
            if need.name not in self.loaded:
                self.loaded[need.name] = need.size
                self.loads.append(need.name)
                if sum(self.loaded.values()) > BUDGET:
                    self.faults.append(f"over budget: {self.loaded}")
            await asyncio.sleep(seconds)
        finally:
            asyncio.get_running_loop().call_later(1, self._end_call, need.name)
        if fails:
            raise HearthError("The model failed.")

    async def turn(self, need, seconds, *, fails=False):
        with self.scheduler.turn():
            async with self.residency.hold(need):
                self.in_turns[need.name] += 1
                try:
                    await asyncio.sleep(0.001)
                    if self.in_jobs:
                        self.faults.append("background work did not give way")
                    await self.call(need, seconds, fails=fails)
                finally:
                    self.in_turns[need.name] -= 1

    async def job(self, need, seconds, *, fails=False):
        async def work():
            if self.in_turns.total():
                self.faults.append("background work started during a turn")
            self.in_jobs += 1
            try:
                await self.call(need, seconds, fails=fails)
            finally:
                self.in_jobs -= 1

        await self.background.run(ROLES[need], need, work)

    async def restart(self, _, seconds, *, fails):
        """Whoever else uses Ollama gets there first."""
        if not self.busy.total():
            self.loaded, self.down_until = {"foreign": 8} if fails else {}, now() + 2 + seconds

    async def _reach(self):
        await asyncio.sleep(0.01)
        if now() < self.down_until:
            raise UnavailableError("Ollama is down.")

    def _end_call(self, name):
        self.busy[name] -= 1
        self._expire()

    def _expire(self):
        for name in [name for name in self.expiring if not self.busy[name]]:
            self.loaded.pop(name, None)
            self.expiring.remove(name)


pauses = st.sampled_from([0, 0.005, 0.015, 0.1, 1, 3.05, LULL + 0.05, LULL + 0.15, 30])
events = st.tuples(
    pauses,
    st.sampled_from(["turn", "turn", "job", "job", "restart", "cancel", "hurry"]),
    st.sampled_from([CHAT, CHAT, FAST, LARGE, LARGE]),
    st.sampled_from([0.02, 2, 15]),
    st.booleans(),
)


@settings(max_examples=600)
@given(st.lists(events, max_size=14))
def test_the_budget_holds_no_turn_is_cut_off_and_everything_ends(script):
    async def story():
        world, tasks = World(), []
        async with running(world.background.tidier.run()):
            for pause, kind, need, seconds, fails in script:
                await asyncio.sleep(pause)
                if kind == "hurry":
                    world.scheduler.hurry = True
                elif kind != "cancel":
                    tasks.append(asyncio.create_task(getattr(world, kind)(need, seconds, fails=fails)))
                elif tasks:
                    tasks[-1 if fails else len(tasks) // 2].cancel()
            for task in tasks:
                with suppress(HearthError, asyncio.CancelledError):
                    await asyncio.wait_for(task, OVERDUE_SECONDS)
            await asyncio.sleep(30)
            await asyncio.wait_for(world.turn(CHAT, 1), 5)
        assert world.faults == []

    simulate(story)


def test_jobs_are_batched_by_model_and_the_chats_model_comes_back():
    async def story():
        world = World()
        async with running(world.background.tidier.run()):
            await world.turn(CHAT, 1)
            world.scheduler.hurry = True

            async def worker(need):
                for _ in range(5):
                    await world.job(need, 10)
                    await asyncio.sleep(0.5)

            await asyncio.gather(worker(LARGE), worker(FAST))
            await asyncio.sleep(10)
        return world.loads, set(world.loaded)

    assert simulate(story) == (["chat", "large", "fast", "chat"], {"chat", "fast"})


def test_a_swap_waits_for_a_lull_and_a_turn_waits_only_for_the_unloading():
    async def story():
        world = World()
        await world.turn(CHAT, 1)
        job = asyncio.create_task(world.job(LARGE, 100))
        await asyncio.sleep(LULL - 1)
        assert world.loads == ["chat"]
        await asyncio.sleep(10)
        started = now()
        await world.turn(CHAT, 0)
        assert now() - started < 1.5
        await job
        assert world.loads == ["chat", "large", "chat", "large"]

    simulate(story)


def test_neither_steady_chatting_nor_another_models_batch_starves_a_job():
    async def finishes_despite(other_work):
        world = World()

        async def for_ever():
            while True:
                await other_work(world)

        async with running(for_ever()):
            await asyncio.sleep(1)
            await asyncio.wait_for(world.job(LARGE, 5), OVERDUE_SECONDS + 60)
        return "large" in world.loads

    async def chatting(world):
        await world.turn(CHAT, 1)
        await asyncio.sleep(LULL - 5)

    for other_work in (chatting, lambda world: world.job(FAST, 5)):
        assert simulate(lambda: finishes_despite(other_work))  # noqa: B023


def test_a_refine_job_does_not_wait_for_a_backlog_of_facts():
    async def story():
        world = World()

        async def backlog():
            while True:
                await world.job(FAST, 5)

        async with running(backlog()):
            await asyncio.sleep(10 * LULL)
            asked = now()
            await world.job(LARGE, 5)
            return now() - asked

    assert simulate(story) < 2 * LULL
