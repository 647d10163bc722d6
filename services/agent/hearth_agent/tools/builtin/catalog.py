"""Hearth's own tools, with their metadata."""

from dataclasses import replace
from typing import Any

from hearth_agent.tools.base import Tool, ToolFunction, ToolMetadata, define_tool
from hearth_agent.tools.builtin import (
    chat,
    exports,
    files,
    knowledge,
    memory,
    notes,
    schedules,
    search,
    shell,
    skills,
    web,
)

_READS = ToolMetadata(read_only=True)
_READS_NOTES = ToolMetadata(scopes=("notes:read",), read_only=True, page_ratio=None)
_READS_WEB = ToolMetadata(read_only=True, returns_untrusted_content=True)
_WRITES_NOTES = ToolMetadata(scopes=("notes:write",), change_kind="note")
_WRITES_FILES = ToolMetadata(change_kind="file")
_WRITES_MEMORY = ToolMetadata(change_kind="memory")
_WRITES_SCHEDULES = ToolMetadata(change_kind="schedule")
_SETS_TIME = ToolMetadata(change_kind="schedule", retry_schemas={"when": schedules.ISO_OR_CRON})
_RUNS_COMMANDS = ToolMetadata(change_kind="external")


def _define(function: ToolFunction, metadata: ToolMetadata, **overrides: Any) -> Tool:
    return define_tool(function, replace(metadata, **overrides))


TOOLS = [
    _define(knowledge.search_knowledge, _READS_NOTES, is_common=True),
    _define(knowledge.read_knowledge, _READS_NOTES, is_common=True),
    _define(knowledge.read_knowledge_section, _READS_NOTES, is_common=True),
    _define(knowledge.list_tasks, _READS, scopes=("notes:read",), is_common=True),
    _define(notes.create_note, _WRITES_NOTES, is_common=True),
    _define(notes.append_to_note, _WRITES_NOTES, is_common=True, target="note"),
    _define(
        notes.edit_note, _WRITES_NOTES, scopes=("notes:read", "notes:write"), is_common=True, target="note"
    ),
    _define(memory.remember, _WRITES_MEMORY, scopes=("memory",), is_common=True),
    _define(memory.recall, _READS, scopes=("memory",), is_common=True),
    _define(memory.forget, _WRITES_MEMORY, is_common=True, target="fact"),
    _define(schedules.set_reminder, _SETS_TIME, is_common=True),
    _define(schedules.list_schedules, _READS, is_common=True),
    _define(schedules.reschedule_task, _SETS_TIME, is_common=True, target="schedule"),
    _define(schedules.unschedule_task, _WRITES_SCHEDULES, is_common=True, target="schedule"),
    _define(shell.bash, _RUNS_COMMANDS, is_common=True),
    _define(files.read, _READS, is_common=True),
    _define(files.write, _WRITES_FILES, is_common=True),
    _define(files.edit, _WRITES_FILES, is_common=True, target="file"),
    _define(files.append, _WRITES_FILES, is_common=True, target="file"),
    _define(search.grep, _READS, is_common=True),
    _define(web.web_search, _READS_WEB, is_common=True),
    _define(search.glob, _READS),
    _define(search.list_dir, _READS),
    _define(files.apply_diff, _WRITES_FILES, target="file"),
    _define(files.undo_file_changes, _WRITES_FILES),
    _define(shell.terminal, _RUNS_COMMANDS, is_repeatable=True),
    _define(web.web_fetch, _READS_WEB),
    _define(web.research, ToolMetadata(change_kind="job")),
    _define(schedules.schedule_task, _SETS_TIME),
    _define(skills.use_skill, _READS, page_ratio=0.3),
    _define(skills.learn_skill, _WRITES_FILES),
    _define(chat.update_plan, _READS, scopes=()),
    _define(chat.read_output, _READS, scopes=()),
    _define(memory.update_fact, _WRITES_MEMORY, target="fact"),
    _define(memory.undo_forget, _WRITES_MEMORY),
    _define(notes.replace_section, _WRITES_NOTES, target="note"),
    _define(notes.tag_note, _WRITES_NOTES, target="note"),
    _define(notes.move_note, _WRITES_NOTES, target="note"),
    _define(notes.delete_note, _WRITES_NOTES, target="note", is_destructive=True),
    _define(notes.undo_note_change, _WRITES_NOTES),
    _define(notes.draft_knowledge, _WRITES_NOTES),
    _define(notes.refine_note, _WRITES_NOTES, target="note"),
    _define(exports.save_conversation, _WRITES_NOTES),
    _define(exports.save_memories, _WRITES_NOTES, scopes=("notes:write", "memory")),
    _define(exports.write_claude_md, _WRITES_NOTES, scopes=None),
]
