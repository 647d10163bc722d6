"""The messages in an export of ChatGPT or Claude: what was said, without tools or reasoning."""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from pydantic import BaseModel

from hearth_common.wire.memory import ASSISTANT, OWNER, Message

_SPEAKERS = {"user": OWNER, "human": OWNER, "assistant": ASSISTANT}


class _Author(BaseModel):
    role: str


class _Content(BaseModel):
    content_type: str = "text"
    parts: list[str | dict[str, Any] | None] | None = None


class _GptMessage(BaseModel):
    id: str
    author: _Author
    content: _Content
    create_time: datetime | None = None
    recipient: str | None = None
    metadata: dict[str, Any] | None = None

    @property
    def text(self) -> str:
        hidden = (self.metadata or {}).get("is_visually_hidden_from_conversation")
        if hidden or self.recipient not in (None, "all") or not self.content.content_type.endswith("text"):
            return ""
        parts = (each.get("text") if isinstance(each, dict) else each for each in self.content.parts or ())
        return "\n".join(each for each in parts if isinstance(each, str))


class _Node(BaseModel):
    message: _GptMessage | None = None
    parent: str | None = None


class _GptConversation(BaseModel):
    id: str | None = None
    conversation_id: str | None = None
    create_time: datetime | None = None
    current_node: str | None = None
    mapping: dict[str, _Node]

    def messages(self) -> Iterator[Message]:
        """Of the branch that was last shown. Editing a message starts another."""
        branch: dict[str, _Node] = {}
        node = self.current_node or next(reversed(self.mapping), None)
        while node in self.mapping and node not in branch:
            branch[node] = self.mapping[node]
            node = branch[node].parent
        at, name = self.create_time or datetime.fromtimestamp(0, UTC), self.conversation_id or self.id
        for said in filter(None, (each.message for each in reversed(branch.values()))):
            at = said.create_time or at
            yield from _message(
                f"chatgpt:{name or next(iter(self.mapping))}", said.id, said.author.role, said.text, at
            )


class _Block(BaseModel):
    type: str = ""
    text: str | None = None


class _ClaudeMessage(BaseModel):
    uuid: str
    sender: str
    created_at: datetime
    text: str | None = None
    content: list[_Block] | None = None


class _ClaudeConversation(BaseModel):
    uuid: str
    chat_messages: list[_ClaudeMessage]

    def messages(self) -> Iterator[Message]:
        for said in self.chat_messages:
            blocks = [block.text or "" for block in said.content or () if block.type == "text"]
            text = "\n\n".join(blocks) if said.content else said.text or ""
            yield from _message(f"claude:{self.uuid}", said.uuid, said.sender, text, said.created_at)


def messages_of(conversation: object) -> list[Message]:
    is_claudes = isinstance(conversation, dict) and "chat_messages" in conversation
    return list(
        (_ClaudeConversation if is_claudes else _GptConversation).model_validate(conversation).messages()
    )


def _message(conversation: str, id: str, role: str, text: str, at: datetime) -> Iterator[Message]:
    if text.strip() and role in _SPEAKERS:
        yield Message(id=id, conversation=conversation, speaker=_SPEAKERS[role], text=text, at=at)
