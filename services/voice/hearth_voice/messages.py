"""The JSON messages of `WS /v1/voice`. Audio goes both ways beside them, as binary frames of PCM16."""

from collections.abc import Callable
from typing import Annotated, Literal

from pydantic import Field, RootModel

from hearth_common.settings import WakePhrase
from hearth_common.wire.base import Wire
from hearth_common.wire.modelmgr import Progress

MAX_FRAME_BYTES = 32_000  # one second
MAX_UTTERANCE_SECONDS = 120

StateName = Literal["idle", "listening", "hearing", "thinking", "speaking", "asking"]


class VoiceStart(Wire):
    """The first message. Send audio once the first `state` has come."""

    type: Literal["start"]
    session_id: str = Field(pattern=r"^\w{1,64}$")
    hands_free: bool = False
    wake_phrase: WakePhrase | None = None


class VoiceControl(Wire):
    """What is said from `press` to `release` is one message. `stop` ends the speech and the turn."""

    type: Literal["press", "release", "stop"]


class VoiceLoading(Progress):
    type: Literal["loading"] = "loading"


class VoiceState(Wire):
    type: Literal["state"] = "state"
    state: StateName


class VoiceCue(Wire):
    """At `ready`, play a tone. At `hush`, drop all audio that has not been played."""

    type: Literal["ready", "hush"]


class VoiceTranscript(Wire):
    """Only of speech that is meant for Hearth. Each replaces the last."""

    type: Literal["transcript"] = "transcript"
    text: str
    sent: bool = Field(False, description="It has become a message of the session.")


class VoiceSaying(Wire):
    """The words of the audio that follows."""

    type: Literal["saying"] = "saying"
    text: str


class VoiceProblem(Wire):
    type: Literal["error"] = "error"
    code: str
    message: str
    unsent: str = Field("", description="What was heard, if it could not be sent.")


class ToVoice(RootModel[Annotated[VoiceStart | VoiceControl, Field(discriminator="type")]]):
    pass


Outgoing = VoiceLoading | VoiceState | VoiceCue | VoiceTranscript | VoiceSaying | VoiceProblem
type Send = Callable[[Outgoing | bytes], None]


class FromVoice(RootModel[Outgoing]):
    pass


class VoiceDefaults(Wire):
    wake_phrase: str
