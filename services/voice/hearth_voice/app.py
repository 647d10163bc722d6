from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial

from fastapi import FastAPI

from hearth_common.clients import AgentClient, Peers
from hearth_common.service import service_app
from hearth_common.settings import Settings
from hearth_voice.checks import check
from hearth_voice.engine import Engine
from hearth_voice.means import Means
from hearth_voice.models import load_whisper
from hearth_voice.routes import audio_routes
from hearth_voice.socket_route import socket_routes
from hearth_voice.speaker import Speaker, voice_named
from hearth_voice.transcriber import Transcriber


def create_app(settings: Settings, peers: Peers) -> FastAPI:
    agent, idle_seconds = AgentClient.to("agent", peers), 60 * settings.keep_alive_minutes
    whisper = Engine(partial(load_whisper, settings.whisper_model), idle_seconds)
    voice = Engine(partial(voice_named, settings.tts_voice), idle_seconds)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        async with agent:
            yield

    app = service_app("voice", peers.secret, lifespan, lambda: check(settings, whisper, voice))
    app.include_router(audio_routes(Transcriber(whisper), Speaker(voice)))
    app.include_router(socket_routes(Means(settings, agent, whisper, voice)))
    return app
