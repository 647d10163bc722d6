"""The baseline: a plain loop with Hearth's model, settings, tools and permissions."""

import asyncio
from collections.abc import Collection
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import httpx

from hearth_agent.container import Container
from hearth_agent.schedules.store import Schedules
from hearth_agent.schema import MIGRATIONS
from hearth_agent.session import Session
from hearth_agent.tools.base import ToolContext
from hearth_agent.tools.builtin.catalog import TOOLS
from hearth_cli.connection import Connection
from hearth_cli.evaluation.checking import Outcome
from hearth_cli.evaluation.trial import is_allowed
from hearth_common.callers import Caller
from hearth_common.clients import peers_from
from hearth_common.database import Database
from hearth_common.errors import HearthError
from hearth_common.settings import Settings, load_settings
from hearth_common.tasks import running
from hearth_common.wire.agent import NewSession, PermissionAnswer
from hearth_common.wire.events import PermissionRequired, UserMessage

NUM_CTX = 8192
MAX_ITERATIONS = 8
# A long list by itself confuses a small model, so this makes the stronger baseline.
FEW_TOOLS = (
    "bash",
    "read",
    "write",
    "edit",
    "search_knowledge",
    "read_knowledge_section",
    "create_note",
    "append_to_note",
    "remember",
    "recall",
    "forget",
    "edit_note",
    "list_tasks",
    "set_reminder",
    "reschedule_task",
    "list_schedules",
    "unschedule_task",
)
PLAIN_SYSTEM = (
    "You are a helpful assistant with tools for the user's files, shell, notes, memory and reminders. "
    "Paths are relative to the working directory. Use a tool when one is needed, then answer the user."
)


def plain(given: dict, names: Collection[str], _: Connection, folder: Path, messages: list[str]) -> Outcome:
    """Lists every tool or the named ones, runs each call as written, and passes on its output or error."""
    settings = load_settings(**given)
    with (
        closing(Database(None, MIGRATIONS)) as saved,
        closing(Database(None, MIGRATIONS)) as unsaved,
        closing(Database(settings.home / "agent.db", MIGRATIONS)) as served,
    ):
        container = Container(settings, peers_from(settings), saved, unsaved)
        dependencies = container.registry.dependencies
        # A case sets and checks its reminders through the running service.
        container.registry.dependencies = replace(
            dependencies, schedules=Schedules(served, dependencies.inbox, settings.timezone)
        )
        tools = {tool.name: tool for tool in TOOLS if tool.name in names or not names}
        return asyncio.run(_plain_loop(container, settings, tools, folder, messages))


async def _answer_requests(container: Container, session: Session) -> None:
    async for logged in session.follow(0):
        if isinstance(request := logged.event, PermissionRequired):
            answer = PermissionAnswer(allow=is_allowed(dict(request)))
            container.registry.dependencies.gate.answer(request.request_id, answer)


async def _plain_loop(
    container: Container, settings: Settings, tools: dict, folder: Path, texts: list[str]
) -> Outcome:
    dependencies, outcome, url = container.registry.dependencies, Outcome(), settings.ollama_url
    started = await container.opening.of(NewSession(working_dir=str(folder)), Caller())
    session = container.sessions.create(started, save=True)
    messages = [{"role": "system", "content": PLAIN_SYSTEM}]
    body = {
        "model": settings.chat_model,
        "messages": messages,
        "tools": [tool.schema() for tool in tools.values()],
        "options": {"num_ctx": NUM_CTX},
        "think": False,
        "stream": False,
    }

    async def run_turn(http: httpx.AsyncClient) -> None:
        for _ in range(MAX_ITERATIONS):
            reply = await http.post(f"{url}/api/chat", json=body)
            messages.append(message := reply.raise_for_status().json()["message"])
            outcome.reply = message["content"]
            for call in (each["function"] for each in message.get("tool_calls", [])):
                outcome.calls.append(f"{call['name']} {call['arguments']}")
                try:
                    run = ToolContext(dependencies, session, call["name"], NUM_CTX // 2, NUM_CTX // 8)
                    output = (await tools[call["name"]].call(run, call["arguments"])).text
                except (HearthError, OSError) as error:
                    output = str(error)
                messages.append({"role": "tool", "tool_name": call["name"], "content": output})
            if "tool_calls" not in message:
                break

    async with (
        dependencies.kb,
        dependencies.memory,
        dependencies.models,
        httpx.AsyncClient(timeout=None, trust_env=False) as http,
    ):
        for text in texts:
            session.append(UserMessage(content=text, origin="typed"))
            messages.append({"role": "user", "content": text})
            async with running(_answer_requests(container, session), dependencies.outbox.worker.run()):
                await run_turn(http)
        await dependencies.terminals.close()
    return outcome
