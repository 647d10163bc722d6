"""Which tool a message asks for outright. A model under 2B has to be told. The patterns are English."""

import re

from hearth_agent.language.english import POLITE

_NOTE = r"(notes?|\S+\.md)\b"
_PART = r"from|in|of|on|off|out|to|at|under|inside"
_WHOLE_NOTE = rf"((?!({_PART}) )[\w-]+ ){{0,6}}(note\b(?!['’])|\S+\.md)"  # and not a line in one
_SAVE = r"(save|write|put|make|create|turn|export|keep)"
_REQUESTS = {
    "write_claude_md": r"(write|generate|create|make|update|refresh)\b.*\b(claude|agents)\.md",
    "save_memories": rf"{_SAVE}\b(?=.*\b(you (remember|know)|memories)\b).*\b{_NOTE}",
    "save_conversation": rf"{_SAVE} (down )?(this|our|the) (whole )?(conversation|chat)\b",
    "undo_note_change": r"(undo|revert)( that| this| it)?(( the| your)?( last)? (change|edit))?\W*$",
    "draft_knowledge": r"draft (me )?a (\w+ )?note\b(?! to my)",
    "refine_note": rf"(refine|polish|improve|proofread|rewrite|tidy up|clean up)\b.*\b{_NOTE}",
    "tag_note": rf"(un)?tag\b.*\b({_NOTE}|with|as)\b|(add|remove|take|put)\b.*(\btag\b|\s#\w).*\b{_NOTE}",
    "move_note": rf"(move|rename) {_WHOLE_NOTE}.* (to|into|as) ",
    "delete_note": rf"(delete|remove|trash) {_WHOLE_NOTE}( (called|named|about) .*|[.!? ]*$)",
    "create_note": rf"({_SAVE}|start|add|take) (me )?a (\w+ )?note\b(?! to my| into)"
    r"|save\b.*\bas a (new )?note\b",
    "append_to_note": rf"(add|append|put|write|jot)\b.*\b(to|in|on|into)\b(?! a note).*\b{_NOTE}",
    "replace_section": rf"replace\b.*\bsection\b.*\b{_NOTE}",
}
_PATTERNS = {tool: re.compile(f"{POLITE}(?:{request})", re.I) for tool, request in _REQUESTS.items()}
_ABOUT_NOTES = re.compile(
    r"\b(notes?|vault|obsidian|notiz|nota)|\.md\b|笔记|ノート|메모|заметк", re.IGNORECASE
)
OPENING_CHARACTERS = 400


def tool_asked_for(words: str) -> str | None:
    """What follows a colon, a quotation mark or a line break may be someone else's words."""
    lead, quoted = re.split(r"(?=[:\"“>\n])|\Z", words[:OPENING_CHARACTERS].strip(), maxsplit=1)
    sentences = re.split(r"(?<=[.!?])\s+", lead)
    sentences[-1] += quoted if sentences[-1] and not sentences[-1].endswith(tuple(".!?")) else ""
    return next((tool for each in sentences for tool, order in _PATTERNS.items() if order.match(each)), None)


def is_about_notes(words: str) -> bool:
    """Then the model is never told that it needs no tool."""
    return bool(_ABOUT_NOTES.search(words))


def asks_to_remove(words: str) -> bool:
    verbs = r"delet|remov|rid\b|eras|trash|bin\b|wip|clear|clean|purg|nuke|rm\b|rmdir|can go"
    return bool(re.search(rf"(?i)\b({verbs}|throw|chuck|toss|empty|(don't|no longer) (need|want))", words))
