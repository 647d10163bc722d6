"""What `hearth doctor` finds. Each service checks what it depends on."""

from typing import Literal

from hearth_common.wire.base import Wire

CHECKS = "/internal/checks"


class Finding(Wire):
    name: str
    message: str
    """Unless all is well, it says what to do."""
    level: Literal["ok", "warning", "failed"] = "ok"
