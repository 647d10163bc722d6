"""Every setting, read from the environment, from `.env` in the current folder, or as it was saved."""

import os
import platform
import re
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

from pydantic import (
    AfterValidator,
    AnyHttpUrl,
    BeforeValidator,
    Field,
    SecretStr,
    TypeAdapter,
    ValidationError,
    field_validator,
)
from pydantic_settings import BaseSettings, SettingsConfigDict

from hearth_common import place
from hearth_common.errors import InvalidError

Folder = Annotated[Path, AfterValidator(lambda path: path.expanduser().resolve())]
WakePhrase = Annotated[str, Field(min_length=3, max_length=60, pattern=r"\w{2}")]
Adjustable = Literal[
    "num_ctx",
    "think",
    "model_memory_gb",
    "keep_alive_minutes",
    "quiet_seconds",
    "memory_max_age_days",
    "memory_max_facts",
    "index_note",
    "timezone",
    "plan_from_steps",
    "voice_silence_ms",
    "voice_speed",
]
"""Those that can be saved. None of them opens anything up."""

SAVED_FILE = "settings.json"


class Settings(BaseSettings):
    """docs/settings.md is made from the comments and texts here, by `make generated`."""

    model_config = SettingsConfigDict(
        env_prefix=place.PREFIX,
        env_file=place.ENV_FILE,
        env_file_encoding=place.ENV_ENCODING,
        env_ignore_empty=True,
        extra="ignore",
    )

    # Data
    home: Folder = place.DEFAULT_HOME
    """Chats, memory, indexes and the token. By default the platform's user data folder, such as
    `~/.local/share/hearth`. One Hearth runs on it at a time."""
    vault: Folder | None = None
    """The Obsidian vault, unless another was chosen in the browser since this was last changed. By default
    `vault` in `HEARTH_HOME`. `hearth up` never creates a folder that you name here; Docker does."""
    canon: Folder | None = None
    """Reference notes that are searched and never written. By default `canon` in `HEARTH_HOME`. It may lie
    inside the vault."""
    index_note: bool = True
    """Keeps an index note and a change log in the vault's `_Hearth` folder."""
    workspace: Folder | None = None
    """The working directory of a chat that names none. By default `workspace` in `HEARTH_HOME`."""
    memory_max_age_days: int = Field(365, ge=1)
    """After this long, a plan that you mentioned once is [archived](memory.md#pruning)."""
    memory_max_facts: int = Field(5000, ge=1)
    """Beyond this many live facts, the least valuable are archived."""
    timezone: ZoneInfo | None = None
    """An IANA name, such as `Europe/Lisbon`. By default the system's."""
    log_level: Annotated[Literal["warning", "info"], BeforeValidator(str.lower)] = "warning"
    """With `info`, each service [logs each request](running.md#logs)."""

    # Access
    host: str = "127.0.0.1"
    """Where the gateway listens. It speaks plain HTTP, so any other address exposes the token to that
    network. [Security](security.md#from-a-phone) has a safe way."""
    port: int = Field(8900, ge=0, le=65535)
    """With 0, any that is free."""
    allowed_hosts: str = ""
    """Further names to answer to, separated by commas, besides `HEARTH_HOST` and the loopback names."""
    token: SecretStr | None = Field(None, min_length=32)
    """The owner's token, 32 characters or more. By default it is generated into `token` in `HEARTH_HOME`."""

    # Models
    ollama_url: str = "http://127.0.0.1:11434"
    """Ollama's root address, without `/v1`."""
    chat_model: str | None = None
    """By default `gemma4:e4b`. Once this is set, no other [model](models.md) stands in for it."""
    fast_model: str | None = None
    """By default `gemma4:e2b`."""
    refine_model: str | None = None
    """By default `gemma4:26b`."""
    voice_model: str | None = None
    vision_model: str | None = None
    code_model: str | None = None
    reasoning_model: str | None = None
    """By default the chat model."""
    architect_model: str | None = None
    executor_model: str | None = None
    researcher_model: str | None = None
    debugger_model: str | None = None
    general_model: str | None = None
    """For [plans](plans.md)."""
    starter_model: str = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
    """Imported when there is no chat model and the default cannot be pulled."""
    embed_model: str = "Xenova/all-MiniLM-L6-v2"
    """Also any model that fastembed lists, or `ollama:NAME`."""
    allow_remote_models: bool = False
    """Allows models that Ollama runs on another host."""
    model_memory_gb: float | None = Field(None, gt=0, allow_inf_nan=False)
    """Resident models together stay within it, and a larger model is refused. By default it is worked out
    from the hardware."""
    num_ctx: int = Field(16384, ge=2048)
    """The context window in tokens, capped at what the model supports. At least 2048."""
    keep_alive_minutes: int = Field(60, ge=1)
    """How long Ollama keeps an idle model, and with it the prompt cache."""
    think: bool = False
    """Lets a model that can reason do so before it answers."""
    turn_policy: Literal["auto", "native", "constrained", "guided"] = "auto"
    """`native`, `constrained` or `guided` forces that [turn policy](models.md#turn-policies) for every model.
    With `auto`, each model is measured."""
    watts: float | None = Field(None, ge=0)
    """What this machine draws while the model works, for the terminal's
    [energy figure](terminal.md#the-status-bar)."""
    quiet_seconds: float = Field(60, gt=0, allow_inf_nan=False)
    """How long nobody must have chatted before background work may cause a swap."""

    # Plans and the web
    plan_from_steps: int = Field(3, ge=0, le=7)
    """Listing this many orders gets a guided model a [plan](plans.md). With 0, the count never decides."""
    search_url: str | None = None
    """The address of your SearXNG, for [search and research](schedules.md#research)."""
    fetch_hosts: str = ""
    """Local or private hosts whose pages may be read, such as `wiki.lan localhost:8080`."""

    # Voice
    whisper_model: str = "base"
    """A faster-whisper name, or the folder of a CTranslate2 model with its `tokenizer.json`."""
    tts_voice: str = "en_US-ljspeech-medium"
    """A name from `rhasspy/piper-voices`, or an `.onnx` file with its `.onnx.json`. On macOS also `say` or
    `say:Samantha`."""
    wake_phrase: WakePhrase = "Hey Hearth"
    """Two or three words. Each browser can choose its own."""
    voice_language: str | None = None
    """The language that you speak, such as `de`, or `auto`. By default that of the voice."""
    voice_silence_ms: int = Field(850, ge=300, le=5000)
    """The silence that ends what you say. Twice that after a word such as "and"."""
    voice_speed: float = Field(1.0, ge=0.5, le=2)
    """0.5 to 2."""
    vad_threshold: float = Field(0.5, ge=0.2, le=0.95)
    """Higher if noise is taken for speech, lower if you are not heard."""

    # Separate processes
    projects: Folder | None = None
    """The other host folder that [compose](compose.md) may reach, by default `~/Hearth/projects`.
    `hearth up` reaches any."""
    access_folder: Folder = place.DEFAULT_ACCESS_FOLDER
    """Where a gateway under compose leaves its address and token for the host's `hearth` command. By
    default `~/Hearth/.access`."""
    services: str = ""
    """For `hearth serve` and `hearth worker`: `agent=URL memory=URL kb=URL voice=URL modelmgr=URL`."""
    secret: SecretStr | None = Field(None, min_length=32)
    """What those ask of each other, 32 characters or more."""
    redis_url: str | None = None
    redis_password: SecretStr | None = None
    """Jobs go through Redis to `hearth worker`. Needs the `server` extra."""
    qdrant_url: str | None = None
    qdrant_api_key: SecretStr | None = None
    """Vectors go to a Qdrant server. Needs the `server` extra."""
    ollama_socket: Path | None = None
    """A Unix socket that leads to `HEARTH_OLLAMA_URL`."""
    in_container: bool = False
    """Refuses directories outside the workspace and projects."""

    @property
    def place(self) -> place.Place:
        return place.Place(
            self.home, self.access_folder, self.token.get_secret_value() if self.token else None
        )

    def model_for(self, role: str) -> str | None:
        model: str | None = getattr(self, f"{role}_model")
        return model

    @property
    def ollama_is_local(self) -> bool:
        return urlsplit(self.ollama_url).hostname in ("127.0.0.1", "localhost", "::1")

    @property
    def in_desktop_vm(self) -> bool:
        """Docker Desktop and its kin run containers in a virtual machine, and Ollama outside it."""
        return self.in_container and bool(
            re.search("linuxkit|microsoft|orbstack", platform.release().lower())
        )

    def check_reachable(self, folder: Path) -> None:
        """In a container, any other folder is not the host's, and what is written there would vanish."""
        mounted = [each for each in (self.workspace, self.projects) if each]
        if self.in_container and not any(folder.resolve().is_relative_to(each) for each in mounted):
            raise InvalidError(
                f"Under compose, Hearth reaches only {' and '.join(map(str, mounted))}. To use {folder}, set "
                "HEARTH_PROJECTS in .env to a folder that holds it, and run `docker compose up` again."
            )

    @field_validator("ollama_url", "search_url")
    @classmethod
    def _as_url(cls, value: str | None) -> str | None:
        """Takes `host:port` too, which is how OLLAMA_HOST is written."""
        return value and str(AnyHttpUrl(value if "://" in value else f"http://{value}")).rstrip("/")


def load_settings(**overrides: Any) -> Settings:
    """The environment and `.env` come before what was saved from the settings page."""
    given = from_environment(**overrides)
    saved = {
        name: value
        for name, value in saved_settings(given.home).items()
        if name not in given.model_fields_set
    }
    return _validated(given.home / SAVED_FILE, saved | overrides) if saved else given


def from_environment(**overrides: Any) -> Settings:
    return _validated("the environment or .env", overrides)


def saved_settings(home: Path) -> dict[str, Any]:
    try:
        text = (home / SAVED_FILE).read_text("utf-8-sig")
        saved = TypeAdapter(dict[Adjustable, Any]).validate_json(text)
    except FileNotFoundError, NotADirectoryError:
        return {}
    except (OSError, ValueError) as error:
        raise InvalidError(
            f"{home / SAVED_FILE} is not Hearth's saved settings. Fix or delete it."
        ) from error
    return {str(name): value for name, value in saved.items()}


def _validated(source: object, values: dict[str, Any]) -> Settings:
    try:
        return Settings(_secrets_dir=os.environ.get("HEARTH_SECRETS") or None, **values)
    except ValidationError as error:
        faults = (f"HEARTH_{str(fault['loc'][0]).upper()}: {fault['msg']}" for fault in error.errors())
        raise InvalidError(f"Fix this in {source}. {'; '.join(faults)}.") from error
    except UnicodeDecodeError as error:
        raise InvalidError(place.NOT_UTF_8) from error
