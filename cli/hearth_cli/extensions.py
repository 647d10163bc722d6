"""`hearth rules`, `hearth tools` and `hearth trust`: what the agent has, and what it may do."""

from pathlib import Path
from typing import Annotated
from urllib.parse import quote

import typer

from hearth_cli.chat_options import Directory
from hearth_cli.gateway import on_gateway
from hearth_cli.plain import aside
from hearth_cli.terminal import say
from hearth_common.errors import NotFoundError
from hearth_common.wire.agent import McpState, Rule, SkillList, ToolSummary, Trust
from hearth_common.wire.base import Page


def rules(revoke: Annotated[str | None, typer.Option(metavar="ID", help="Remove this rule.")] = None) -> None:
    if revoke:
        on_gateway(lambda hearth: hearth.call("DELETE", f"/v1/agent/rules/{quote(revoke, safe='')}"))
    kept = on_gateway(lambda hearth: hearth.fetch(Page[Rule], "GET", "/v1/agent/rules")).items
    for rule in kept:
        span = f"in chat {rule.session_id}" if rule.session_id else "always"
        verdict = "allow" if rule.allow else "deny"
        say(f"{rule.id}  {verdict} {span}  {rule.tool}: {rule.subject or 'anything'}")
    if not kept:
        aside("There are no rules, so Hearth asks each time.")


def tools(directory: Directory = None) -> None:
    query = {"working_dir": str(directory or "")}
    for tool in on_gateway(
        lambda hearth: hearth.fetch(Page[ToolSummary], "GET", "/v1/agent/tools", **query)
    ).items:
        say(f"{tool.name}  {tool.description}")
    skills = on_gateway(lambda hearth: hearth.fetch(SkillList, "GET", "/v1/agent/skills", **query))
    for skill in skills.items:
        say(f"Skill {skill.name}  {skill.description}")
    servers = on_gateway(lambda hearth: hearth.fetch(McpState, "GET", "/v1/agent/mcp", **query))
    for server in servers.items:
        say(f"MCP server {server.name}  {server.status}  {server.problem or ''}".rstrip())
    for problem in (*skills.problems, *servers.problems):
        aside(problem, "yellow")


def trust(
    directory: Directory = None,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False,
    revoke: Annotated[bool, typer.Option("--revoke", help="Take the trust back.")] = False,
) -> None:
    folder = str(directory or Path.cwd())
    state = on_gateway(lambda hearth: hearth.fetch(McpState, "GET", "/v1/agent/mcp", working_dir=folder))
    if state.digest is None:
        raise NotFoundError(f"{folder} has no mcp.json.")
    for problem in state.problems:
        aside(problem, "yellow")
    for server in (each for each in state.items if str(Path(each.file).parent) == folder and not revoke):
        say(f"{server.name!r}: {server.target!r}")
    if revoke or yes or typer.confirm("Run these, as you and outside the sandbox?"):
        answer = Trust(working_dir=folder, digest=None if revoke else state.digest)
        on_gateway(lambda hearth: hearth.call("POST", "/v1/agent/mcp/trust", answer))
        say("No longer trusted." if revoke else "Trusted, until the file changes.")
