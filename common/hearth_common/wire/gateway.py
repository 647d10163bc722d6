from pydantic import Field

from hearth_common.callers import Grant, Scope
from hearth_common.settings import Adjustable
from hearth_common.wire.base import Wire
from hearth_common.wire.modelmgr import Health

Value = bool | int | float | str | None


class HealthReport(Wire):
    status: Health


class SignInLink(Wire):
    path: str
    """On the gateway's own address. It works once, within ten minutes."""


class Setting(Wire):
    name: Adjustable
    value: Value = Field(description="From the next start on.")
    running: Value
    default: Value
    fixed: bool = Field(description="The environment or `.env` sets it.")


class NewValue(Wire):
    value: Value = Field(description="None goes back to the default.")


class NewToken(Wire):
    name: str = Field(pattern=r"^[^\x00-\x1f]*\w[^\x00-\x1f]*$", max_length=100)
    scopes: list[Scope] = Field([], description="Besides `notes:read`, which every token has.")


class TokenCreated(Grant):
    token: str
    """Shown this once."""
