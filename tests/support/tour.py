"""A Hearth with something in every view of the web app, and the way to each of them."""

import json
import threading

from tests.support import refining
from tests.support.facts import Tagger, facts, tell
from tests.support.hearth import until
from tests.support.scripted_ollama import calls, says, text

REPLY = r"""## Tonight's loaf

Bake it at **240 °C** for 35 minutes, as [[Sourdough#Baking]] says. Flour costs $2 or $3 a bag.

| Ingredient | Grams | Share |
|---|--:|--:|
| Flour | 500 | 100% |
| Water | 375 | 75% |

Hydration is $h = w / f$, and with the starter:

$$
h = \frac{w + s/2}{f + s/2}
$$

```python
def hydration(water: float, flour: float) -> str:
    # as a baker's percentage
    return f"{100 * water / flour:.0f}%"
```

- [x] Feed the starter
- [ ] Heat the oven
"""
NOTE = """---
tags: [cooking, plans]
serves: 6
---
Six of us on Saturday. Start the [[Sourdough#Starter|starter]] on ==Thursday==, and see [[Wine list]].

> [!warning] Ana is allergic to peanuts
> Check the label on the pesto.

> [!tip]- If there is time
> Make the butter too.

## Bread

![[Sourdough#Steam]]

## Shopping
- [x] Rye flour
- [ ] Basil #market
"""
FACTS = ["I work at Alder.", "My sister Ana is allergic to peanuts.", "I work at Birch now."]


def prepare(unstarted, ollama):
    """Returns the address of each view, by a name."""
    refining.install(ollama, lambda request: says(refining.piece_of(request).replace("Oil", "Clean and oil")))
    Tagger(unstarted, ollama).names = {"Ana": "person", "Birch": "project"}
    hearth = unstarted.restart(**refining.SETTINGS)
    tell(hearth, *FACTS)
    fact = facts(hearth)[-1]["id"]
    hearth.http.patch(f"/v1/memory/{fact}", json={"pinned": True})
    hearth.post("/v1/memory", text="I bake bread on Sundays")
    change = hearth.put("/v1/kb/notes/Kitchen/Dinner.md", content=NOTE)["change"]
    job = refining.ended(hearth, refining.refine(hearth, now=True))["id"]
    hearth.client("memory")
    _add_extensions(hearth)
    _add_schedules(hearth)
    hearth.settle()
    return {
        "new chat": "/",
        "private chat": "/?private",
        "chat": f"/chat/{_answered_chat(hearth, ollama)}",
        "work": f"/chat/{_working_chat(hearth, ollama)}",
        "plan": f"/chat/{_planned_chat(hearth, ollama)}",
        **{part: f"/tasks/{part}" for part in ("inbox", "schedules", "research")},
        "notes": "/notes",
        "note": "/notes?path=Kitchen/Dinner.md",
        "editor": "/notes?path=Kitchen/Dinner.md&view=edit",
        "tag": "/notes?tag=cooking",
        "history": "/notes?view=history",
        "change": f"/notes?change={change}",
        "refine": f"/notes?job={job}",
        "claude-md": "/notes?view=claude-md",
        "facts": "/memory",
        "fact": f"/memory?id={fact}",
        "forgotten": "/memory?view=forgotten",
    } | {
        part: f"/system/{part}"
        for part in ("models", "activity", "indexing", "permissions", "extensions", "tokens", "settings")
    }


def _answered_chat(hearth, ollama):
    thinking = {"message": {"role": "assistant", "content": "", "thinking": "The note gives the heat."}}
    ollama.will(calls("read_knowledge_section", path="Sourdough", section="baking"), [thinking, *says(REPLY)])
    session = hearth.session()
    session.say("How hot do I bake bread on Sundays?")
    return session.id


def _working_chat(hearth, ollama):
    """It is left waiting for a permission."""
    steps = ["[x] Write the list", "Clear up"]
    ollama.will(
        calls("update_plan", steps=steps),
        calls("write", path="list.txt", content="rye flour\nbasil\n"),
        calls("bash", command="rm -r old"),
        [*text("Done."), threading.Event()],
    )
    session = hearth.session()
    with session.stream("Write my shopping list, then clear up") as events:
        request = until(events, "permission_required").data["request_id"]
        hearth.post(f"/v1/agent/permission/{request}", allow=True, scope="always")
        until(events, "permission_required")
    return session.id


def _planned_chat(hearth, ollama):
    ollama.replies.clear()
    ollama.will(says("No plan."), calls("search_knowledge", query="bread"), says("It bakes at 240 degrees."))
    ollama.will(says("Which list?"), says("Which list do you mean?"))
    session = hearth.session()
    session.say("Look up bread in my notes, add flour to my list, then draft a poem", plan=True)
    return session.id


def _add_schedules(hearth):
    reminder = hearth.post("/v1/schedules", prompt="Remind me to feed the starter", when="daily at 8am")
    hearth.post(f"/v1/schedules/{reminder['id']}/run")
    grants = [{"tool": "bash", "subject": "git"}]
    hearth.post("/v1/schedules", prompt="Summarise the week's commits", when="Fridays at 5pm", grants=grants)


def _add_extensions(hearth):
    (skill := hearth.home / "skills/release").mkdir(parents=True)
    (skill / "SKILL.md").write_text("---\nname: release\ndescription: Cut a release.\n---\nTag it.\n")
    (workspace := hearth.home / "workspace").mkdir(exist_ok=True)
    (workspace / "mcp.json").write_text(json.dumps({"mcpServers": {"tracker": {"command": "tracker-mcp"}}}))
