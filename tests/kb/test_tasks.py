import asyncio
from pathlib import Path
from typing import Any

import pytest

from hearth_common.clients import KbClient
from hearth_common.errors import HearthError
from tests.support.hearth import Hearth
from tests.support.notes import write

PLAN = """\
---
checks: |
  - [ ] property
---
```
- [ ] code
```
- [ ] Pay `rent` 📅 2027-03-05 %% hidden %% ^rent
\t* [x] Call Ana [due:: 2027-04-01]
%%
- [ ] comment
%%
<!--
- [ ] HTML comment
-->

> 1. [/] Draft 📅 2027-02-30

- [-] Cancelled
- [ ]
- [x](https://example.com)
"""
FILES = {
    "Plan.md": PLAN,
    "Café.md": "Café\r\n- [X] Done\r\n",
    "Diary.md": "#private\n- [ ] Buy a ring",
    "99 Templates/Daily.md": "- [ ] template",
    "Vorlagen/Tag.md": "- [ ] configured template",
    ".obsidian/templates.json": '{"folder": "Vorlagen"}',
    ".obsidian/plugins/templater-obsidian/data.json": "not JSON",
}


@pytest.fixture
def hearth(unstarted: Hearth, vault: Path) -> Hearth:
    write(vault, FILES)
    unstarted.start().settle()
    return unstarted


def list_texts(hearth: Hearth, **query: Any) -> list[str]:
    return [task["text"] for task in hearth.get("/v1/kb/tasks", **query)["items"]]


def test_checkboxes_are_listed_filtered_and_paged(hearth: Hearth) -> None:
    tasks = hearth.get("/v1/kb/tasks")["items"]
    assert [tuple(task.values()) for task in tasks] == [
        ("Café.md", 2, "Done", True, None, False),
        ("Diary.md", 2, "Buy a ring", False, None, True),
        ("Plan.md", 8, "Pay `rent` 📅 2027-03-05", False, "2027-03-05", False),
        ("Plan.md", 9, "Call Ana [due:: 2027-04-01]", True, "2027-04-01", False),
        ("Plan.md", 17, "Draft 📅 2027-02-30", False, None, False),
        ("Plan.md", 19, "Cancelled", True, None, False),
    ]
    for done in (True, False):
        assert list_texts(hearth, done=done) == [task["text"] for task in tasks if task["done"] == done]

    first_page = hearth.get("/v1/kb/tasks", limit=3)
    last_page = hearth.get("/v1/kb/tasks", limit=3, cursor=first_page["next_cursor"])
    assert (first_page["items"] + last_page["items"], last_page["next_cursor"]) == (tasks, None)
    assert hearth.http.get("/v1/kb/tasks", params={"cursor": "x"}).is_client_error


def test_a_client_gets_no_task_of_a_private_note(hearth: Hearth, vault: Path) -> None:
    client = hearth.client()
    assert {task["path"] for task in client.get("/v1/kb/tasks")["items"]} == {"Café.md", "Plan.md"}
    write(vault, {"Plan.md": f"{PLAN}\n#private"})
    assert list_texts(client) == ["Done"]


def test_the_kb_client_completes_a_task_and_rejects_a_stale_version(hearth: Hearth) -> None:
    async def complete_task() -> None:
        token = hearth.http.headers["authorization"].removeprefix("Bearer ")
        async with KbClient("kb", hearth.url, token) as client:
            (task,) = await client.list_tasks(False, 1)
            note = await client.get_note(task.path)
            assert (note.content, note.private) == (FILES["Diary.md"], True)
            await client.replace_note(note.path, note.content.replace("[ ]", "[x]"), note.version)
            assert [task.done for task in await client.list_tasks(None, 2)] == [True, True]
            with pytest.raises(HearthError) as error:
                await client.replace_note(note.path, "Stale", note.version)
            assert error.value.status == 409

    asyncio.run(complete_task())
