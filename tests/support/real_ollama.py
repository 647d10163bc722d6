"""A real Ollama on a port of its own, with the test models. It leaves the owner's Ollama alone."""

import asyncio
import os
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

import platformdirs

from hearth_modelmgr.importer import import_model, upload_blob
from hearth_modelmgr.ollama import Ollama
from hearth_modelmgr.ollama_host import OllamaHost
from tests.support.hearth import CHECKOUT, free_port

CACHE = platformdirs.user_cache_path("hearth-tests")
SMALL, LARGE = "smollm2:360m", "smollm2:1.7b"
REFERENCE = "smollm3:3b"
REPOSITORIES = {SMALL: "HuggingFaceTB/SmolLM2-360M-Instruct", LARGE: "HuggingFaceTB/SmolLM2-1.7B-Instruct"}


async def import_reference_model(ollama):
    """Convert SmolLM3-3B to GGUF, which Ollama 0.24 cannot do, and import it at q4_K_M."""
    with tempfile.TemporaryDirectory(dir=CACHE) as directory:
        weights = Path(directory, "smollm3.gguf")
        command = [CHECKOUT / ".tools/uv/bin/uv", "run", "--quiet", "--no-project"]
        command += ["--with", "gguf,ml_dtypes,safetensors,huggingface_hub"]
        command += [CHECKOUT / "scripts/convert_smollm3.py", weights]
        await asyncio.to_thread(subprocess.run, command, check=True)
        files = {weights.name: await upload_blob(ollama, weights, lambda _: None)}
    request = {
        "files": files,
        "quantize": "q4_K_M",
        "template": Path(__file__).with_name("smollm3.template").read_text(encoding="utf-8"),
        "parameters": {"stop": ["<|im_end|>"]},
    }
    await ollama.create(REFERENCE, request, lambda _: None)


@contextmanager
def real_ollama(models=(SMALL, LARGE)):
    """Yield its URL, once `models` are installed."""
    CACHE.mkdir(parents=True, exist_ok=True)
    url = f"http://127.0.0.1:{free_port()}"
    host = OllamaHost(CACHE / "ollama.log", CACHE / "ollama")

    async def prepare():
        async with Ollama(url) as ollama:
            with patch.dict(os.environ, OLLAMA_MODELS=str(CACHE / "models")):
                await host.start(ollama, report=lambda _: None)
            for name in set(models) - {model.name for model in await ollama.installed()}:
                if name == REFERENCE:
                    await import_reference_model(ollama)
                else:
                    await import_model(ollama, REPOSITORIES[name], name, None, report=lambda _: None)

    try:
        asyncio.run(prepare())
        yield url
    finally:
        host.stop()
