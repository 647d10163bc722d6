"""The parts of OpenAI's chat API that Hearth answers. Other fields of a request are ignored."""

from typing import Annotated, Literal

from pydantic import Field

from hearth_common.wire.base import Wire

MAX_MESSAGES = 5000

FinishReason = Literal["stop", "length"]


class TextPart(Wire):
    type: Literal["text"]
    text: str


class ImageUrl(Wire):
    url: str = Field(pattern=r"^data:image/[\w.+-]+;base64,", description="Hearth fetches no image.")


class ImagePart(Wire):
    type: Literal["image_url"]
    image_url: ImageUrl


class ClientMessage(Wire):
    role: Literal["system", "developer", "user", "assistant", "tool"]
    content: str | list[Annotated[TextPart | ImagePart, Field(discriminator="type")]] | None = None

    @property
    def text(self) -> str:
        if isinstance(self.content, list):
            return "\n".join(part.text for part in self.content if isinstance(part, TextPart)).strip()
        return (self.content or "").strip()

    @property
    def images(self) -> list[str]:
        """In Base64."""
        parts = self.content if isinstance(self.content, list) else []
        return [part.image_url.url.partition(",")[2] for part in parts if isinstance(part, ImagePart)]


class StreamOptions(Wire):
    include_usage: bool = False


class PlainText(Wire):
    type: Literal["text"]


class CompletionRequest(Wire):
    model: str = Field("hearth", max_length=200)
    messages: list[ClientMessage] = Field(min_length=1, max_length=MAX_MESSAGES)
    stream: bool | None = False
    stream_options: StreamOptions | None = None
    n: Literal[1] | None = 1
    response_format: PlainText | None = None
    tool_choice: Literal["auto", "none"] | None = None


class Usage(Wire):
    prompt_tokens: int = 0
    completion_tokens: int = 0
    total_tokens: int = 0


class AnswerText(Wire):
    role: Literal["assistant"] = "assistant"
    content: str = ""


class Choice(Wire):
    index: int = 0
    message: AnswerText
    finish_reason: FinishReason


class ChunkChoice(Wire):
    index: int = 0
    delta: AnswerText
    finish_reason: FinishReason | None = None


class _Reply(Wire):
    id: str
    created: int
    model: str
    usage: Usage | None = None


class Completion(_Reply):
    object: Literal["chat.completion"] = "chat.completion"
    choices: list[Choice]


class CompletionChunk(_Reply):
    object: Literal["chat.completion.chunk"] = "chat.completion.chunk"
    choices: list[ChunkChoice]


class ListedModel(Wire):
    id: str
    object: Literal["model"] = "model"
    created: int = 0
    owned_by: str = "hearth"


class ModelList(Wire):
    object: Literal["list"] = "list"
    data: list[ListedModel]
