from collections.abc import Callable
from typing import Any, Literal

from pydantic import AwareDatetime, ConfigDict, Field

from hearth_common.wire.base import Wire

SpecialistName = Literal["executor", "researcher", "debugger", "general"]
Role = Literal["chat", "fast", "refine", "voice", "vision", "code", "reasoning", "architect", SpecialistName]
PolicyName = Literal["native", "constrained", "guided"]
Health = Literal["starting", "ok", "degraded"]

# Error codes of the chat route that its callers act on.
BROKEN_STREAM = "broken_stream"
CONTEXT_OVERFLOW = "context_overflow"
MALFORMED_CALL = "malformed_call"  # only for a request with `tools` or `must_call`


class FunctionCall(Wire):
    name: str
    arguments: dict[str, Any] = {}


class ToolCall(Wire):
    id: str | None = None
    function: FunctionCall


class ChatMessage(Wire):
    role: Literal["system", "user", "assistant", "tool"]
    content: str = ""
    thinking: str | None = None
    tool_calls: list[ToolCall] | None = None
    tool_name: str | None = None
    tool_call_id: str | None = None
    images: list[str] | None = None
    """In Base64."""


class ChatRequest(Wire):
    """Ollama's chat request, with a role for its model."""

    model: Role
    messages: list[ChatMessage] = Field(min_length=1)
    tools: list[dict[str, Any]] = []
    options: dict[str, Any] = {}
    must_call: list[dict[str, Any]] = []
    """Tool schemas. The reply is held to a call of one of them, and the prompt stays as it is."""
    format: dict[str, Any] | None = None
    """A JSON schema for the reply. Some runners ignore it."""
    top_logprobs: int = 0
    """How many of the likeliest tokens to report at each place."""
    soon: bool = False
    """In the background, it is due now: it waits for a short lull, unless it needs a swap."""


class ReadAheadRequest(ChatRequest):
    swap: bool = False
    """The person has just chosen this model, so it may take another's place."""


class ModelChoice(Wire):
    model: str | None = Field(
        None, max_length=300, description="None goes back to the setting, or the default."
    )


class Likelihood(Wire):
    token: str
    logprob: float = 0
    top_logprobs: list[Likelihood] = []


class ChatChunk(Wire):
    """One line of Ollama's chat stream. The fields from `code` on are Hearth's additions."""

    model: str = ""
    message: ChatMessage = ChatMessage(role="assistant")
    done: bool = False
    done_reason: str | None = None
    prompt_eval_count: int | None = None
    prompt_eval_duration: int | None = None
    eval_count: int | None = None
    eval_duration: int | None = None
    logprobs: list[Likelihood] | None = None
    error: str | None = None
    code: str | None = None
    status: str | None = None
    context_length: int | None = None
    forced: bool = False
    """The model had no choice but to make this call."""


class ReadAheadStep(Wire):
    more: bool
    """Part of the prompt is still unread, and asking again will read on."""


class EmbedRequest(Wire):
    input: list[str] = Field(min_length=1, max_length=256)
    bulk: bool = False
    """Indexing, which waits for queries and for a person's turn."""
    words: bool = False


class WordVectors(Wire):
    """What each telling word of a text means in that text."""

    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    words: list[str]
    signs: bytes
    """For each word in turn, one bit a dimension."""


class Embeddings(Wire):
    model: str
    english_only: bool
    embeddings: list[list[float]]
    words: list[WordVectors] = []
    """For each text, if they were asked for and the embedder has them."""


class Progress(Wire):
    step: str
    completed: int | None = None
    total: int | None = None
    """Bytes, like `completed`."""
    pull: str | None = None
    """The model, if this is a download that the owner asked for and can cancel."""


Report = Callable[[Progress], None]


class Swap(Wire):
    at: AwareDatetime
    model: str
    """That was unloaded."""
    why: str
    seconds: float


class RoleState(Wire):
    role: Role
    model: str | None
    """The model that answers for this role."""
    note: str | None = None
    """Why that is not the model that the role asks for."""
    context_length: int | None = None
    vision: bool = False
    small: bool = False
    """Too small to pick a tool reliably."""
    policy: PolicyName = "native"
    """How the agent asks this model for tool calls."""
    measured: bool = False
    """A probe has measured `policy`."""


class ProbeScore(Wire):
    passed: int
    attempted: int = Field(description="A phase stops as soon as its verdict is decided.")


class ModelProfile(Wire):
    """The result of probing one model digest."""

    policy: PolicyName
    measurable: bool = Field(description="False if the model's output ignores a JSON schema.")
    native: ProbeScore | None = Field(None, description="Native tool calls. Null if that phase did not run.")
    constrained: ProbeScore | None = Field(None, description="Actions chosen under a JSON schema. Likewise.")
    measured_at: AwareDatetime


class ModelPolicy(Wire):
    """The turn policy in effect for a model."""

    name: PolicyName
    source: Literal["forced", "measured", "unmeasurable", "provisional"]
    description: str = Field(description="The source and the scores, for display.")
    profile: ModelProfile | None = None


class ProbeRequest(Wire):
    model: str = Field(min_length=1, max_length=300)


class InstalledModel(Wire):
    name: str
    size: int
    resident: bool
    remote: bool
    chats: bool = Field(description="It is not just an embedder.")
    fits: bool = Field(description="With its window, it is within the budget.")
    policy: ModelPolicy | None = Field(None, description="Null for a model that cannot chat.")


class Offer(Wire):
    """A model that a role asks for, which is not installed and would fit this machine."""

    role: Role
    model: str
    size: int | None


class ModelsState(Wire):
    status: Health
    roles: list[RoleState] = []
    models: list[InstalledModel] = []
    resident: list[str] = []
    resident_bytes: int = 0
    chosen: dict[str, str] = Field({}, description="By role, the models that were given to it here.")
    queue: int = 0
    """Turns that are running or waiting."""
    background: list[str] = Field([], description="Each background call, and what it is waiting for.")
    swapping: str | None = Field(None, description="What a swap that is under way is waiting for.")
    swaps: int = Field(0, description="Since Hearth started.")
    budget: int | None = Field(None, description="Bytes for all resident models.")
    budget_source: str = ""
    offers: list[Offer] = []
    progress: list[Progress] = []
    notices: list[str] = []
    problems: list[str] = []
