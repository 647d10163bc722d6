"""`hearth models`. These use modelmgr's code directly, so they work whether or not Hearth is running."""

import asyncio
from contextlib import closing
from typing import Annotated

import typer
from rich.filesize import decimal
from rich.table import Table

from hearth_cli.entrance import entrance
from hearth_cli.gateway import connect, on_gateway
from hearth_cli.plain import aside, printable
from hearth_cli.start_report import report_advice
from hearth_cli.terminal import ProgressBars, console, say
from hearth_common.errors import ConflictError, UnavailableError
from hearth_common.settings import Settings, load_settings
from hearth_common.wire.modelmgr import (
    ModelChoice,
    ModelPolicy,
    ModelProfile,
    ModelsState,
    ProbeRequest,
    Role,
)
from hearth_modelmgr.catalog import Catalog
from hearth_modelmgr.importer import import_model, name_for
from hearth_modelmgr.ollama import Ollama, OllamaError
from hearth_modelmgr.profiles.probe import Probe
from hearth_modelmgr.profiles.store import ProfileStore
from hearth_modelmgr.schema import DATABASE_FILE, open_database

app = typer.Typer(no_args_is_help=True)


@app.command("list")
def list_models() -> None:
    """Show the installed models, their turn policies, and which answers for each role."""
    asyncio.run(show_models(load_settings()))


@app.command()
def use(
    role: Role,
    name: Annotated[str | None, typer.Argument(help="Without one, back to the setting or default.")] = None,
) -> None:
    """Give a role to an installed model, in the running Hearth."""
    route = f"/v1/modelmgr/roles/{role}"
    state = on_gateway(lambda hearth: hearth.fetch(ModelsState, "PUT", route, ModelChoice(model=name)))
    for each in (each for each in state.roles if each.role == role):
        say(each.note or f"{each.model} answers for {role}.")


@app.command("probe")
def run_probe(name: Annotated[str, typer.Argument(help="An installed model.")]) -> None:
    """Measure how a model calls tools, and store the turn policy that suits it."""
    aside(f"Measuring {name}. On a CPU, this can take two minutes.")
    policy = asyncio.run(probe_model(load_settings(), name))
    say(_format_policy(name, policy))


@app.command()
def pull(
    name: Annotated[str, typer.Argument(help="A name in Ollama's library, such as gemma4:e4b.")],
) -> None:
    """Download a model from Ollama's library."""
    asyncio.run(pull_model(load_settings(), name))


@app.command("import")
def import_(
    source: Annotated[
        str, typer.Argument(help="A Hugging Face repository, a safetensors folder or a GGUF file.")
    ],
    name: Annotated[
        str | None, typer.Option(help="Its name in Ollama. By default, made from the source's.")
    ] = None,
    quantize: Annotated[str | None, typer.Option(help="q8_0 (the default), q4_K_M or q4_K_S.")] = None,
    replace: Annotated[bool, typer.Option("--replace", help="Overwrite a model of that name.")] = False,
) -> None:
    """Bring a model into Ollama from Hugging Face or from this machine."""
    asyncio.run(import_from(load_settings(), source, name, quantize, replace))


async def show_models(settings: Settings) -> None:
    state = await _state(settings)
    if not state.roles:
        raise UnavailableError(
            " ".join(state.problems) or "Hearth is still setting up. Its page shows how far."
        )
    table = Table("Model", "Size", "State", "Roles", box=None, pad_edge=False)
    table.columns[0].no_wrap = True
    for model in state.models:
        where = "remote" if model.remote else "loaded" if model.resident else ""
        roles = ", ".join(role.role for role in state.roles if role.model == model.name)
        table.add_row(printable(model.name), decimal(model.size), where, roles)
    console.print(table)
    for model in state.models:
        if model.policy:
            say(_format_policy(model.name, model.policy))
    for note in (role.note for role in state.roles if role.note):
        aside(note)
    if state.budget_source:
        aside(f"Memory budget: {decimal(state.budget) if state.budget else 'none'} ({state.budget_source}).")
    report_advice(state)


async def probe_model(settings: Settings, name: str) -> ModelPolicy:
    if entrance(settings.place):
        async with connect(settings) as gateway:
            return await gateway.fetch(ModelPolicy, "POST", "/v1/modelmgr/probe", ProbeRequest(model=name))
    with closing(open_database(settings.home)) as database:
        store = ProfileStore(database)
        async with Ollama(settings.ollama_url) as ollama:
            catalog = Catalog(settings, ollama, profiles=store.by_digest)
            model = await catalog.usable(name)
            profile = await Probe(settings, ollama, model).measure_profile()
            await catalog.check_digest(model)
            store.save_profile(model.digest, profile)
            return (await catalog.usable(name)).policy


async def pull_model(settings: Settings, name: str) -> None:
    async with Ollama(settings.ollama_url) as ollama:
        await ollama.installed()  # a wrong address gets its own message
        try:
            with ProgressBars() as bars:
                await ollama.pull(name, lambda step: bars.show([step]))
        except OllamaError as error:
            advice = "Check the name and the network, or use `hearth models import`."
            raise UnavailableError(f"Could not download {name}. {error.message} {advice}") from error
    _say_ready(name)


async def import_from(
    settings: Settings, source: str, name: str | None, quantize: str | None, replace: bool
) -> None:
    name = name or name_for(source)
    async with Ollama(settings.ollama_url) as ollama:
        if not replace and await Catalog(settings, ollama).find(name):
            raise ConflictError(f"Ollama already has {name}. Give another --name, or --replace it.")
        with ProgressBars() as bars:
            await import_model(ollama, source, name, quantize, lambda step: bars.show([step]))
        if "tools" not in (await ollama.details(name)).capabilities:
            aside(f"{name} cannot call tools, so it will not be able to read your notes.", "yellow")
    _say_ready(name)


async def _state(settings: Settings) -> ModelsState:
    if entrance(settings.place):
        async with connect(settings) as gateway:
            return await gateway.fetch(ModelsState, "GET", "/v1/modelmgr")
    async with Ollama(settings.ollama_url) as ollama:
        return await Catalog(settings, ollama, profiles=_load_profiles(settings)).state()


def _load_profiles(settings: Settings) -> dict[str, ModelProfile]:
    if not (settings.home / DATABASE_FILE).exists():
        return {}
    with closing(open_database(settings.home)) as database:
        return ProfileStore(database).by_digest


def _format_policy(model_name: str, policy: ModelPolicy) -> str:
    return f"Turn policy of {model_name}: {policy.name}, {policy.description}."


def _say_ready(name: str) -> None:
    console.print(f"{name} is installed. To chat with it: hearth models use chat {name}")
