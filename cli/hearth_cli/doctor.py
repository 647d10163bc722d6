"""`hearth doctor`."""

import typer

from hearth_cli.gateway import on_gateway
from hearth_cli.plain import aside
from hearth_cli.terminal import say
from hearth_common.wire.base import Page
from hearth_common.wire.doctor import Finding

_STYLES = {"ok": "", "warning": "yellow", "failed": "red"}


def doctor() -> None:
    aside("Checking. Timing the model can take a minute.")
    findings = on_gateway(lambda hearth: hearth.fetch(Page[Finding], "POST", "/v1/doctor")).items
    for finding in findings:
        say(f"{finding.level:8} {finding.name:14} {finding.message}", _STYLES[finding.level])
    if any(finding.level == "failed" for finding in findings):
        raise typer.Exit(1)
