"""`hearth token` and `hearth mcp`: access for scripts and other agents."""

from typing import Annotated, get_args
from urllib.parse import quote

import typer

from hearth_cli.gateway import connect, on_gateway
from hearth_cli.plain import aside
from hearth_cli.terminal import say
from hearth_common.callers import SCOPES_HEADER, Grant, Scope
from hearth_common.errors import InvalidError
from hearth_common.settings import load_settings
from hearth_common.wire.base import Page
from hearth_common.wire.gateway import NewToken, TokenCreated

app = typer.Typer(no_args_is_help=True)

Scopes = Annotated[
    list[str] | None,
    typer.Option(
        "--scope", help="notes:write, memory or chat, besides reading public notes. May be repeated."
    ),
]


@app.command()
def create(name: str, scopes: Scopes = None) -> None:
    """Print a new token. It is not shown again."""
    request = NewToken(name=name, scopes=_checked(scopes))
    created = on_gateway(lambda hearth: hearth.fetch(TokenCreated, "POST", "/v1/tokens", request))
    say(created.token)
    aside(f"Scopes: {', '.join(created.scopes)}. To revoke it: hearth token revoke {created.id}")


@app.command("list")
def list_tokens() -> None:
    """Show each token's id, name and scopes."""
    for grant in on_gateway(lambda hearth: hearth.fetch(Page[Grant], "GET", "/v1/tokens")).items:
        say(f"{grant.id}  {grant.name}  {', '.join(grant.scopes)}")


@app.command()
def revoke(token_id: Annotated[str, typer.Argument(metavar="ID")]) -> None:
    """Make a token useless from now on."""
    on_gateway(lambda hearth: hearth.call("DELETE", f"/v1/tokens/{quote(token_id, safe='')}"))


def mcp(scopes: Scopes = None) -> None:
    from hearth_gateway.mcp_tools import build_server

    settings, narrowed = load_settings(), {SCOPES_HEADER: " ".join(["notes:read", *_checked(scopes)])}
    build_server(lambda _: connect(settings).with_headers(narrowed)).run("stdio")


def _checked(scopes: list[str] | None) -> list[Scope]:
    if unknown := set(scopes or ()) - set(get_args(Scope)):
        raise InvalidError(f"There is no scope {unknown.pop()}. The scopes are {', '.join(get_args(Scope))}.")
    return [scope for scope in get_args(Scope) if scope in (scopes or ())]
