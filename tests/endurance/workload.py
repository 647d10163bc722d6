"""Writers of every kind, each of which remembers what Hearth has acknowledged and can check it later."""

import re
from contextlib import suppress
from itertools import count

import httpx

from tests.support import refining
from tests.support.hearth import Turn, wait_for
from tests.support.notes import text_of
from tests.support.scripted_ollama import slowly

_numbers = count(1)


def reply_to(request):
    return slowly(
        f"I heard {re.findall(r'word[0-9]+', request['messages'][-1]['content'])[-1:]}, and that is all."
    )


def everything(hearth, route, **query):
    items, cursor = [], {}
    while True:
        page = hearth.get(route, limit=1000, **query, **cursor)
        items += page["items"]
        if not page["next_cursor"]:
            return items
        cursor = {"cursor": page["next_cursor"]}


class Writer:
    def __init__(self, hearth, vault, chance):
        self.hearth, self.vault, self.chance = hearth, vault, chance
        self.acknowledged = []

    def run(self, killed):
        """A call that fails after the kill was not acknowledged, and may or may not have been done."""
        while not killed.wait(self.chance.uniform(0, self.PAUSE_SECONDS)):
            try:
                self.write(f"word{next(_numbers)}")
            except httpx.HTTPError:
                if not killed.is_set():
                    raise

    def check_at_rest(self):
        """What follows in the background has followed."""


class Chats(Writer):
    PAUSE_SECONDS = 0.05
    TURNS_A_CHAT = 6

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.seen, self.unchecked, self.interrupted = {}, set(), 0

    def write(self, word):
        if len(self.acknowledged) % self.TURNS_A_CHAT == 0:
            self.session = self.hearth.session()
        self.unchecked.add(self.session)
        seen = self.seen.setdefault(self.session, [])
        with self.session.stream(f"The code is {word}.") as events:
            for event in events:
                seen.append(event)
                if event.name == "user_message":
                    self.acknowledged.append(word)

    def check(self):
        while self.unchecked:
            self._check(self.unchecked.pop())

    def check_at_rest(self):
        def remembered():
            texts = " ".join(each["text"] for each in everything(self.hearth, "/v1/memory", kind="message"))
            return re.findall(r"The code is (\w+)", texts)

        self.interrupted = sum(map(self._check, self.seen))
        words = wait_for(lambda: set(self.acknowledged) <= set(found := remembered()) and found, 60, 0.5)
        assert len(words) == len(set(words))

    def _check(self, session):
        """Every event that was seen is there, and every turn has an end. Returns how many broke off."""
        log = session.events_after(0)
        by_id = {event.id: event for event in log}
        assert [event for event in self.seen[session] if by_id.get(event.id) != event] == []
        bounds = [
            event.name == "user_message"
            for event in log
            if event.name in ("user_message", "completed", "error")
        ]
        assert bounds == [True, False] * (len(bounds) // 2)
        assert {error["code"] for error in Turn(log).all("error")} <= {"interrupted", "unavailable"}
        return len(log.all("error"))


class Memories(Writer):
    PAUSE_SECONDS = 0.15

    def write(self, word):
        self.hearth.post("/v1/memory", text=f"Box {word} is mine")
        self.acknowledged.append(f"Box {word} is mine")

    def check(self):
        assert set(self.acknowledged) <= {
            each["text"] for each in everything(self.hearth, "/v1/memory", kind="fact")
        }

    def check_at_rest(self):
        for text in self.chance.sample(self.acknowledged, min(20, len(self.acknowledged))):
            assert text in [each["text"] for each in self.hearth.get("/v1/memory/search", q=text)["items"]]


class Notes(Writer):
    """One note is rewritten and moved, and another links to it. So a move changes three files at once."""

    PAUSE_SECONDS = 0.05

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.state = self.attempt = ("Start", self._body("start"))
        self.hearth.put("/v1/kb/notes/Notes/Start.md", content=self.state[1])
        self.hearth.put("/v1/kb/notes/Link.md", content="[[Start]]")

    def write(self, word):
        name, body = self.state
        if self.chance.random() < 0.4:
            self.attempt = (word, body)
            self.hearth.post("/v1/kb/move", **{"from": f"Notes/{name}.md", "to": f"Notes/{word}.md"})
        else:
            version = self.hearth.get(route := f"/v1/kb/notes/Notes/{name}.md")["version"]
            self.attempt = (name, self._body(word))
            self.hearth.put(route, content=self.attempt[1], version=version)
        self.state = self.attempt
        self.acknowledged.append(word)

    def check(self):
        (file,) = (self.vault / "Notes").iterdir()
        found = (file.stem, text_of(file))
        assert found in (self.state, self.attempt)
        assert text_of(self.vault / "Link.md") == f"[[{file.stem}]]"
        self.state = self.attempt = found

    def check_at_rest(self):
        assert self.hearth.get("/v1/kb/search", q=self.state[1].split()[0])["items"][0]["path"].startswith(
            "Notes/"
        )
        assert list(self.vault.rglob(".*")) == []

    def _body(self, word):
        return f"{word} {'-' * 60}\n" * self.chance.randint(1, 400)


class Jobs(Writer):
    PAUSE_SECONDS = 0.8

    def write(self, word):
        job = self.hearth.post("/v1/kb/refine", path=f"Jobs/{word}.md", instructions="Polish it.", draft=word)
        self.acknowledged.append((job["job_id"], word))

    def check(self):
        """A job that is cut off ten times in a row might be the cause, so it waits for its owner's retry."""
        jobs = {job["id"]: job for job in everything(self.hearth, "/v1/jobs")}
        for job in (jobs[each] for each, _ in self.acknowledged):
            if job["status"] not in ("queued", "running", "done"):
                assert job["message"].startswith("Tried 10 times.")
                self.hearth.post(f"/v1/jobs/{job['id']}/retry")

    def check_at_rest(self):
        for job, word in self.acknowledged:
            assert refining.ended(self.hearth, job, 120)["status"] == "done"
            assert text_of(self.vault / f"Jobs/{word}.md") == f"{word}\n\nPolished."
            changes = self.hearth.get("/v1/kb/history", path=f"Jobs/{word}.md")["items"]
            assert [change["summary"].split()[0] for change in changes] == ["Refined", "Created"]


class Reminders(Writer):
    PAUSE_SECONDS = 1

    def write(self, word):
        made = self.hearth.post("/v1/schedules", prompt=f"Remind me of {word}", when="in 1 second")
        self.acknowledged.append(made["id"])

    def check(self):
        """One that has run is in the inbox alone."""
        waiting = {each["id"] for each in everything(self.hearth, "/v1/schedules")}
        assert set(self.acknowledged) <= waiting | {schedule for schedule, _ in self._runs()}

    def check_at_rest(self):
        once_each = [(each, "done") for each in sorted(self.acknowledged)]
        with suppress(AssertionError):
            wait_for(lambda: self._runs() == once_each, 30, 0.3)
        assert self._runs() == once_each

    def _runs(self):
        runs = [(run["schedule_id"], run["status"]) for run in everything(self.hearth, "/v1/inbox")]
        return sorted(run for run in runs if run[0] in self.acknowledged)


WRITERS = (Chats, Memories, Notes, Jobs, Reminders)
