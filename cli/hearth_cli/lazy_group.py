"""Commands whose modules are loaded only when they are run, so that `--help` and `ask` start quickly."""

from importlib import import_module
from typing import Any, override

import typer
from typer.core import TyperCommand, TyperGroup

# By name: the module, the function or Typer in it, and what it is for.
_COMMANDS = {
    "sessions": ("sessions", "app", "List, export and import chats, and undo their changes to files."),
    "memory": ("memory", "app", "See, change, erase, export and import what Hearth remembers."),
    "kb": ("kb", "app", "Search, add to and look after the vault."),
    "claude-md": ("kb", "claude_md", "Write a project's notes into CLAUDE.md, between markers."),
    "models": ("models", "app", "List, download and import models."),
    "jobs": ("jobs", "app", "List, watch, cancel and retry background jobs."),
    "schedule": ("schedule", "app", "Add, list, pause, edit, run and delete reminders and scheduled tasks."),
    "inbox": ("inbox", "app", "Read the results of schedules and research."),
    "research": ("inbox", "research", "Send a question to a search engine, read the pages and write a note."),
    "doctor": ("doctor", "doctor", "Check all that the running Hearth depends on, and say what to fix."),
    "eval": ("evaluation.commands", "app", "Try models and prompts on cases, and export rated chats."),
    "service": ("autostart", "app", "Have systemd or launchd start Hearth when you log in."),
    "backup": ("backup", "backup", "Save chats, memory, schedules and notes in one file."),
    "restore": ("restore", "restore", "Put a backup in place. What was there is set aside."),
    "rules": ("extensions", "rules", "Show the permission answers that Hearth keeps."),
    "tools": ("extensions", "tools", "Show the tools, skills and MCP servers."),
    "trust": ("extensions", "trust", "Let this directory's mcp.json start its servers."),
    "token": ("tokens", "app", "Create, list and revoke tokens for scripts and other agents."),
    "mcp": ("tokens", "mcp", "Serve public notes and memory over MCP on standard input and output."),
}


class LazyGroup(TyperGroup):
    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        for name, (_, _, summary) in _COMMANDS.items():
            self.add_command(TyperCommand(name, help=summary))

    @override
    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        if args[0] in _COMMANDS:
            module, attribute, summary = _COMMANDS[args[0]]
            target = getattr(import_module(f"hearth_cli.{module}"), attribute)
            holder = typer.Typer(rich_markup_mode=None)
            if isinstance(target, typer.Typer):
                holder.add_typer(target, name=args[0], help=summary)
            else:
                holder.command(args[0], help=summary)(target)
            self.add_command(typer.main.get_group(holder).commands[args[0]])
        return super().resolve_command(ctx, args)
