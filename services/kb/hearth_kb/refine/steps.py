"""What passes between the kb service and a worker."""

from hearth_common.wire.base import Wire
from hearth_common.wire.jobs import Lease


class Rewrite(Wire):
    piece: int
    text: str
    cut_off: bool


class StepRequest(Lease):
    window: int
    rewrite: Rewrite | None = None


class Step(Wire):
    piece: int | None = None
    """None when the job is finished."""
    system: str = ""
    prompt: str = ""
    max_tokens: int = 0
