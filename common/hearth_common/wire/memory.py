from datetime import datetime
from typing import Annotated, Literal, Self

from pydantic import AwareDatetime, Field, model_validator

from hearth_common.wire.base import MAX_SQLITE_INTEGER, Wire

MAX_MESSAGE_CHARACTERS = 200_000
MAX_FILE_BYTES = 4 * 1024**3
OWNER = "user"
ASSISTANT = "assistant"

Kind = Literal["message", "fact"]
State = Literal["live", "replaced", "archived", "forgotten"]
Category = Literal["identity", "people", "home", "work", "health", "preference", "belongings", "plans"]
EntityKind = Literal["person", "place", "project"]
Id = Annotated[int, Field(ge=0, le=MAX_SQLITE_INTEGER)]
Text = Annotated[str, Field(pattern=r"\S", max_length=MAX_MESSAGE_CHARACTERS)]
Name = Annotated[str, Field(pattern=r"\w", max_length=100)]


class Message(Wire):
    id: str = Field(min_length=1, max_length=200, description="Unique within its conversation.")
    conversation: str = Field(max_length=200)
    speaker: str = Field(max_length=200, description="`user` is the owner.")
    text: str = Field(min_length=1)
    at: datetime = Field(description="Without an offset, it is read in the owner's time zone.")
    origin: str = Field("imported", min_length=1, max_length=50)
    private: bool = Field(False, description="Client tokens never see it.")


class MessageBatch(Wire):
    messages: list[Message] = Field(max_length=10_000)


class RecallRequest(Wire):
    text: str
    except_conversation: str | None = None
    limit: int = 4
    asks: bool = False
    """The text is a question, or the start of one."""
    on_topic: bool = False
    """The text is a topic, and only what is clearly about it is wanted."""


class Statement(Wire):
    """Something that a person said, as recalled for a turn."""

    memory_id: int
    """Of the message."""
    speaker: str
    text: str
    at: AwareDatetime
    private: bool
    outdated: bool = False


class Memory(Wire):
    """A message as it was said, or a fact. Both draw their ids from one series."""

    id: int
    kind: Kind = "message"
    text: str
    at: AwareDatetime = Field(description="When it was last said.")
    source_id: str = Field(description="The id of the message that it came from.")
    conversation: str
    speaker: str
    origin: str
    private: bool
    message_id: int = Field(description="The id in memory of the message that it came from.")
    state: State = "live"
    category: Category | None = None
    subcategory: str | None = None
    pinned: bool = False
    saved: bool = Field(False, description="On purpose, so it is never archived.")
    replaced_by: int | None = None


class Found(Memory):
    excerpt: str = Field(description="The part that matched.")


class NewMemory(Wire):
    text: Text


class FactChange(Wire):
    text: Text | None = Field(None, description="Makes a new fact, with this one as its history.")
    category: Category | None = None
    subcategory: Name | None = None
    pinned: bool | None = None


class EntityChange(Wire):
    name: Name | None = None
    kind: EntityKind | None = None
    aliases: list[Name] | None = Field(None, max_length=50, description="Another entity's name merges it in.")


class Entity(Wire):
    id: int
    name: str
    kind: EntityKind
    aliases: list[str]
    facts: int


class History(Wire):
    versions: list[Memory] = Field(description="The facts that replaced one another, the newest first.")
    sources: list[Memory] = Field(description="The messages in which the owner said this one.")
    entities: list[Entity]


class CategoryCount(Wire):
    category: Category | None
    facts: int


class Saved(Wire):
    id: int


class Imported(Wire):
    added: int = Field(description="Messages that were not there yet. Importing again adds none.")


class ImportProgress(Wire):
    read: int = 0
    size: int = Field(0, description="Bytes, like `read`.")
    conversations: int = 0
    messages: int = 0
    added: int = 0
    done: bool = False
    error: str | None = None


class Drawing(Wire):
    waiting: int = Field(description="Messages that the `fast` role has yet to read for facts.")
    waiting_seconds: int
    offered: int = Field(description="The owner's imported messages, which are read only on request.")
    offered_seconds: int
    importing: bool = Field(description="Imported messages are among those that are waiting.")
    measured: bool = Field(description="The estimates come from this machine's model.")
    problem: str | None = None


class Dictation(Wire):
    """What a model wants to keep or to forget, in the chat where it was asked to."""

    text: Text
    conversation: str


class FactUpdate(Dictation):
    """`text` supersedes the statement that is closest to `old_text`."""

    old_text: Text


class Withdrawal(Wire):
    """Messages that an edit has taken out of a chat, by their source ids."""

    conversation: str
    source_ids: list[str]
    successor: str


class EraseRequest(Wire):
    """Give exactly one."""

    id: Id | None = None
    last: bool = Field(False, description="The owner's latest message or saved fact.")
    conversation: str | None = Field(None, min_length=1, max_length=200)
    all: bool = Field(False, description="All memory, and all chats.")

    @model_validator(mode="after")
    def _names_one_thing(self) -> Self:
        if (self.id is not None) + self.last + (self.conversation is not None) + self.all != 1:
            raise ValueError("give exactly one of id, last, conversation and all")
        return self


class Erased(Wire):
    erased: int = Field(description="Messages that were removed, or had words taken out.")
    backups: list[str] = Field(description="Files that may still hold it. Hearth does not change them.")


class Erasure(Wire):
    """What the chats' logs have yet to be rid of."""

    number: int = 0
    all_before: AwareDatetime | None = None
    """Every chat that was started by then goes."""
    conversation: str | None = None
    """Without a `source_id`, the whole chat goes."""
    source_id: str | None = None
    message_ids: list[int] = []
    words: list[str] = []
    """The sentences that were taken out. Without any, all of the message was."""


class Rewording(Wire):
    """A message of a chat, as an erasure has left it."""

    conversation: str
    source_id: str
    text: str
