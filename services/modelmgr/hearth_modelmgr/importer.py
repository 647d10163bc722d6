"""Brings a model into Ollama from a Hugging Face repository, a safetensors folder or a GGUF file."""

import asyncio
import hashlib
import re
from collections.abc import AsyncIterator, Iterable, Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any

from hearth_common import hub
from hearth_common.errors import InvalidError
from hearth_common.wire.modelmgr import Progress, Report
from hearth_modelmgr.ollama import Ollama

DEFAULT_QUANTIZATION = "q8_0"
UPLOAD_BYTES = 4 * 1024 * 1024

_REPOSITORY = re.compile(r"(?:https?://)?(?:(?:huggingface|hf)\.co/)?(\w[\w.-]*/\w[\w.-]*)/?")
_MODEL_FILE = re.compile(r"[^/]+\.(safetensors|json)|merges\.txt|tokenizer\.model")


def name_for(source: str) -> str:
    """`HuggingFaceTB/SmolLM2-1.7B-Instruct` gives `smollm2:1.7b`."""
    stem = re.sub(r"[-_.](instruct|gguf)\b", "", Path(source).resolve().name.lower())
    stem = re.sub(r"[^a-z0-9._]+", "-", stem).strip("-.") or "imported"
    return re.sub(r"-(?=\d+(\.\d+)?[bm]\b)", ":", stem, count=1)


async def import_model(ollama: Ollama, source: str, name: str, quantize: str | None, report: Report) -> None:
    """Safetensors are quantized, by default to q8_0. Among GGUF files, `quantize` picks one."""
    await ollama.installed()  # learn that Ollama is down before downloading gigabytes
    paths = await hub.detached(lambda: _locate(source, quantize, report))
    request: dict[str, Any] = {
        "files": {path.name: await upload_blob(ollama, path, report) for path in paths}
    }
    if len(paths) > 1:
        request["quantize"] = quantize or DEFAULT_QUANTIZATION
    await ollama.create(name, request, report)

    # The ChatML template that Ollama picks by itself cannot call tools.
    details = await ollama.details(name)
    if "tools" not in details.capabilities and "<|im_start|>" in details.template:
        template = files(__package__).joinpath("chatml-tools.template").read_text(encoding="utf-8")
        request = {"from": name, "template": template, "parameters": {"stop": ["<|im_end|>"]}}
        await ollama.create(name, request, report)


def _locate(source: str, quantize: str | None, report: Report) -> Sequence[Path]:
    path = Path(source).expanduser()
    if path.is_file():
        with path.open("rb") as file:
            if file.read(4) != b"GGUF":
                raise InvalidError(f"{path} is not a GGUF file. For safetensors, give the whole folder.")
        return [path]
    if path.is_dir():
        return [path / name for name in _choose(source, (file.name for file in path.iterdir()), quantize)]
    if repository := _REPOSITORY.fullmatch(source):
        names = _choose(source, hub.list_files(repository[1]), quantize)
        return [hub.download(repository[1], name, report) for name in names]
    raise InvalidError(f"{source} is not a file, a folder or a Hugging Face repository such as owner/name.")


def _choose(source: str, names: Iterable[str], quantize: str | None) -> list[str]:
    names = sorted(names)
    chosen = [name for name in names if _MODEL_FILE.fullmatch(name)]
    if any(name.endswith(".safetensors") for name in chosen):
        if "config.json" not in chosen:
            raise InvalidError(f"{source} has safetensors but no config.json, which Ollama needs.")
        return chosen
    ggufs = [name for name in names if name.lower().endswith(".gguf")]
    if not ggufs:
        raise InvalidError(f"{source} holds no safetensors or GGUF weights.")
    wanted = [name for name in ggufs if (quantize or DEFAULT_QUANTIZATION).lower() in name.lower()] or ggufs
    if len(wanted) > 1:
        raise InvalidError(f"{source} holds several models: {', '.join(wanted)}. Pick one with --quantize.")
    return wanted


async def upload_blob(ollama: Ollama, path: Path, report: Report) -> str:
    digest, size = await hub.detached(lambda: _fingerprint(path))

    async def content() -> AsyncIterator[bytes]:
        with path.open("rb") as file:
            while block := await asyncio.to_thread(file.read, UPLOAD_BYTES):
                if size >= hub.LARGE_FILE_BYTES:
                    report(
                        Progress(step=f"Copying {path.name} into Ollama", completed=file.tell(), total=size)
                    )
                yield block

    if not await ollama.has_blob(digest):
        await ollama.upload(digest, content())
    return digest


def _fingerprint(path: Path) -> tuple[str, int]:
    with path.open("rb") as file:
        return f"sha256:{hashlib.file_digest(file, 'sha256').hexdigest()}", path.stat().st_size
