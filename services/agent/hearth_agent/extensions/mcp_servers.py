"""Which MCP servers a working directory has: the owner's own, and the project's once it is trusted."""

import asyncio
from pathlib import Path

from hearth_agent.extensions.mcp_config import ConfigFile, read_config
from hearth_agent.extensions.mcp_server import Server
from hearth_common.database import Database
from hearth_common.errors import ConflictError
from hearth_common.wire.agent import McpServerState, McpState


class McpServers:
    def __init__(self, home: Path, database: Database) -> None:
        self._home = home
        self._database = database
        self._servers: dict[tuple[Path, str], Server] = {}
        self._closing: set[asyncio.Task[None]] = set()

    def running_for(self, folder: Path | None) -> dict[str, Server]:
        """Starts those that should run, and stops those whose entry has changed. It never waits."""
        servers: dict[str, Server] = {}
        for place in filter(None, (self._home, folder)):
            config = read_config(place)
            entries = config.servers if config and self._is_trusted(config) else {}
            wanted = {name: entry for name, entry in entries.items() if entry.enabled and not entry.disabled}
            for (where, name), server in list(self._servers.items()):
                if where == place and wanted.get(name) != server.config:
                    self._closing.add(task := asyncio.create_task(self._servers.pop((where, name)).close()))
                    task.add_done_callback(self._closing.discard)
            for name, entry in wanted.items():
                start_in = Path.home() if place == self._home else place
                servers[name] = self._servers.setdefault((place, name), Server(name, entry, start_in))
                servers[name].start()
        return servers

    def state(self, folder: Path) -> McpState:
        self.running_for(folder)
        own, project = read_config(self._home), read_config(folder)
        configs = [config for config in (own, project) if config]
        return McpState(
            items=[self._state_of(config, name) for config in configs for name in config.servers],
            problems=[problem for config in configs for problem in config.problems],
            digest=project.digest if project else None,
        )

    def trust(self, folder: Path, digest: str | None) -> None:
        """Trust is in the file's text, so any change to it has to be trusted again."""
        config = read_config(folder)
        if config is None or digest not in (None, config.digest):
            raise ConflictError(f"{folder} has no mcp.json, or it has changed since it was shown.")
        with self._database.transaction() as connection:
            connection.execute("REPLACE INTO trusted_files VALUES (?, ?)", (str(config.path), digest or ""))

    async def close(self) -> None:
        await asyncio.gather(*(server.close() for server in self._servers.values()), *self._closing)

    def _is_trusted(self, config: ConfigFile) -> bool:
        query = "SELECT 1 FROM trusted_files WHERE path = ? AND digest = ?"
        return config.path.parent == self._home or bool(
            self._database.query(query, str(config.path), config.digest)
        )

    def _state_of(self, config: ConfigFile, name: str) -> McpServerState:
        state = McpServerState(
            name=name, file=str(config.path), target=config.servers[name].target, status="starting"
        )
        if (server := self._servers.get((config.path.parent, name))) is None:
            state.status = "disabled" if self._is_trusted(config) else "untrusted"
        elif server.problem:
            state.status, state.problem = "failed", server.problem
        elif server.settled.is_set():
            state.status, state.tools = "ready", len(server.tools)
        return state
