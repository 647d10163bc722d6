from typing import Annotated

from fastapi import APIRouter, Query

from hearth_agent.container import Container
from hearth_agent.tools.builtin import mcp
from hearth_agent.workspace.boundaries import Workspace
from hearth_agent.workspace.folders import completions
from hearth_common.service import CalledBy
from hearth_common.tasks import in_thread
from hearth_common.wire.agent import McpState, SkillList, SkillSummary, ToolSummary, Trust
from hearth_common.wire.base import Page


def routes(container: Container) -> APIRouter:
    router, dependencies = APIRouter(), container.registry.dependencies

    def workspace_at(folder: str | None) -> Workspace:
        return dependencies.boundaries.workspace(
            folder and str(dependencies.boundaries.working_folder(folder))
        )

    @router.get("/folders")
    async def complete_folder(start: Annotated[str, Query(max_length=4096)] = "") -> Page[str]:
        """The first 50 folders whose path starts like this."""
        return Page(items=await in_thread(completions, dependencies.boundaries, start))

    @router.get("/tools")
    async def list_tools(caller: CalledBy, working_dir: str | None = None) -> Page[ToolSummary]:
        """With those of the MCP servers that are ready."""
        tools = list(container.registry.get_builtin_tools(caller).values())
        if caller.is_owner:
            servers = container.servers.running_for(workspace_at(working_dir).root).values()
            tools += [tool for server in servers for tool in mcp.tools_of(server)]
        return Page(items=[ToolSummary(name=tool.name, description=tool.description) for tool in tools])

    @router.get("/skills")
    async def list_skills(working_dir: str | None = None) -> SkillList:
        skills, problems = dependencies.skills.found(workspace_at(working_dir), [])
        items = [
            SkillSummary(name=each.name, description=each.description, folder=str(each.folder))
            for each in skills.values()
        ]
        return SkillList(items=items, problems=problems)

    @router.get("/mcp")
    async def list_mcp_servers(working_dir: str | None = None) -> McpState:
        return container.servers.state(workspace_at(working_dir).root)

    @router.post("/mcp/trust")
    async def trust_mcp_file(trust: Trust) -> McpState:
        """Lets the project's own `mcp.json` start its servers, for as long as its text stays the same."""
        container.servers.trust(folder := workspace_at(trust.working_dir).root, trust.digest)
        return container.servers.state(folder)

    return router
