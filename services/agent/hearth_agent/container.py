"""Builds the service's parts, each from those that it needs."""

from collections.abc import Coroutine
from contextlib import suppress
from typing import Any

from hearth_agent.context.builder import ContextBuilder
from hearth_agent.context.compaction import Compactor
from hearth_agent.context.retrieval import Retriever
from hearth_agent.context.system_prompt import SystemPromptBuilder
from hearth_agent.context.tool_selection import ToolSelector
from hearth_agent.erasures import Erasures
from hearth_agent.extensions.mcp_servers import McpServers
from hearth_agent.extensions.skills import Skills
from hearth_agent.fetching import Fetcher
from hearth_agent.file_history import FileHistory
from hearth_agent.inbox.announcer import Announcer
from hearth_agent.inbox.runner import Runner
from hearth_agent.inbox.store import Inbox
from hearth_agent.job_news import JobNews
from hearth_agent.outbox import Outbox
from hearth_agent.permissions.gate import Gate
from hearth_agent.planning.executor import PlanExecutor
from hearth_agent.planning.outcome_store import OutcomeStore
from hearth_agent.planning.planner import Planner
from hearth_agent.policies.factory import ProfilePolicyFactory
from hearth_agent.policies.guided.intent_planner import IntentPlanner
from hearth_agent.policies.native import PolicyDependencies
from hearth_agent.research.search import Search
from hearth_agent.research.study import Study
from hearth_agent.schedules.clock import Clock
from hearth_agent.schedules.store import Schedules
from hearth_agent.sessions import Sessions
from hearth_agent.shell.sandbox import Sandbox
from hearth_agent.shell.terminals import Terminals
from hearth_agent.store import SessionStore
from hearth_agent.tools.base import ToolDependencies
from hearth_agent.tools.description_index import DescriptionIndex
from hearth_agent.tools.registry import ToolRegistry
from hearth_agent.turns.manager import TurnManager
from hearth_agent.turns.router import MessageRouter
from hearth_agent.workspace.boundaries import Boundaries
from hearth_agent.workspace.snapshots import Snapshots
from hearth_common.clients import KbClient, MemoryClient, ModelClient, Peers
from hearth_common.database import Database
from hearth_common.settings import Settings


class Container:
    def __init__(self, settings: Settings, peers: Peers, saved: Database, unsaved: Database) -> None:
        self.stores = (SessionStore(saved), SessionStore(unsaved, saved=False))
        memory = MemoryClient.to("memory", peers)
        outbox = Outbox(self.stores[0], memory)
        inbox = Inbox(saved)
        schedules = Schedules(saved, inbox, settings.timezone)
        dependencies = ToolDependencies(
            kb=KbClient.to("kb", peers),
            memory=memory,
            outbox=outbox,
            models=ModelClient.to("modelmgr", peers),
            timezone=settings.timezone,
            boundaries=Boundaries(settings),
            gate=Gate(self.stores[0].rules, schedules),
            history=FileHistory(Snapshots(settings.home / "undo")),
            sandbox=Sandbox(),
            terminals=Terminals(),
            skills=Skills(settings.home),
            schedules=schedules,
            inbox=inbox,
            fetcher=Fetcher(settings.fetch_hosts),
            search=Search(settings.search_url),
        )
        with suppress(OSError):  # then its first use says why
            dependencies.boundaries.default_folder.mkdir(parents=True, exist_ok=True)
        self.servers, self._matcher = McpServers(settings.home, saved), DescriptionIndex(dependencies.models)
        self.registry = ToolRegistry(dependencies, self.servers, self._matcher)
        self.selector = ToolSelector(self.registry, self._matcher)
        self.opening = SystemPromptBuilder(settings, self.registry)
        self.intents = IntentPlanner(dependencies.models, dependencies.boundaries, self._matcher)
        retriever, outcomes = (
            Retriever(memory, dependencies.kb, settings.timezone),
            OutcomeStore(saved, self._matcher),
        )
        builder = ContextBuilder(retriever, settings.timezone)
        policies = ProfilePolicyFactory(
            dependencies.models,
            PolicyDependencies(self.registry, builder, self.selector, outcomes),
            self.intents,
        )
        compactor = Compactor(dependencies.models, policies.render_request)
        planner = Planner(policies, outcomes, settings.plan_from_steps)
        plan_executor = PlanExecutor(self.registry, policies, outcomes)
        router = MessageRouter(self.registry, policies, planner, plan_executor, outcomes, compactor)
        self.turns = TurnManager(router, policies, retriever, compactor, self.registry, outbox)
        self.sessions = Sessions(self.stores, dependencies, self.turns, outbox)
        self.erasures = Erasures(self.stores, self.sessions, self.turns.read_ahead, outbox, memory)
        self.runner = Runner(
            inbox,
            self.sessions,
            self.opening,
            self.turns,
            lambda session, loop: Study(session, dependencies).run(loop),
        )
        self.clock, self.announcer = Clock(schedules, inbox, self.runner), Announcer(inbox)
        self._news = [JobNews(store, self.sessions, dependencies.kb) for store in self.stores]

    def create_background_tasks(self) -> list[Coroutine[Any, Any, None]]:
        return [
            self.registry.dependencies.history.sweep(self.stores[0].belongings),
            self.registry.dependencies.outbox.worker.run(),
            self.erasures.worker.run(),
            self.turns.read_ahead.worker.run(),
            self._matcher.worker.run(),
            self.intents.worker.run(),
            *(part.worker.run() for part in (self.runner, self.clock, self.announcer)),
            *(news.worker.run() for news in self._news),
        ]
