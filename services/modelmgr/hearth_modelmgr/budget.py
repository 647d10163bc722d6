"""How much memory models may take."""

import math
import subprocess
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from hearth_common.settings import Settings

RAM_SHARE = 0.75  # the rest is for the system and the owner's other programs
VRAM_SHARE = 0.95


@dataclass(frozen=True)
class Budget:
    together: float
    """Bytes, for all resident models."""
    alone: float
    """For one model. Ollama puts in RAM what does not fit on the graphics card."""
    source: str


def budget_for(settings: Settings) -> Budget:
    if gigabytes := settings.model_memory_gb:
        return Budget(gigabytes * 1e9, gigabytes * 1e9, "set by HEARTH_MODEL_MEMORY_GB")
    if not settings.ollama_is_local or settings.in_desktop_vm:
        return Budget(math.inf, math.inf, "Ollama's machine cannot be seen from here, so Ollama decides")
    ram = psutil.virtual_memory().total * RAM_SHARE
    if vram := _video_memory() * VRAM_SHARE:
        return Budget(vram, vram + ram, f"from the graphics memory and {RAM_SHARE:.0%} of RAM")
    return Budget(ram, ram, f"{RAM_SHARE:.0%} of RAM")


def _video_memory() -> int:
    with suppress(OSError, ValueError, subprocess.SubprocessError):
        query = ["nvidia-smi", "--query-gpu=memory.total", "--format=csv,noheader,nounits"]
        return sum(int(mebibytes) << 20 for mebibytes in subprocess.check_output(query, timeout=5).split())
    # AMD's driver lists built-in graphics too, which borrow a few gigabytes of RAM at most.
    cards = (
        int(file.read_text()) for file in Path("/sys/class/drm").glob("card?/device/mem_info_vram_total")
    )
    return sum(size for size in cards if size > 4 << 30)
