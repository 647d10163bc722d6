"""Watt-hours used while Hearth was answering: as the hardware reports them, or from HEARTH_WATTS."""

import shutil
import subprocess
import time
from contextlib import suppress
from pathlib import Path

from hearth_common.errors import InvalidError
from hearth_common.place import variables

RAPL = Path("/sys/class/powercap/intel-rapl:0/energy_uj")
_NVIDIA = ["nvidia-smi", "--query-gpu=power.draw", "--format=csv,noheader,nounits"]


class Energy:
    def __init__(self) -> None:
        given = variables().get("WATTS", "0")
        if not given.replace(".", "", 1).isdecimal():
            raise InvalidError(f"HEARTH_WATTS is {given!r}, and needs a number such as 120.")
        self._watts = float(given)
        self._joules = 0.0
        self._last: tuple[float, float] | None = None

    def __str__(self) -> str:
        return f"{'~' * bool(self._watts)}{self._joules / 3600:.2f} Wh" if self._joules else ""

    def sample(self, *, goes_on: bool) -> None:
        """Blocks. It counts from the sample before, if the work went on after that."""
        moment, counted = time.monotonic(), _processor_joules()
        if self._last:
            seconds, by_processor = moment - self._last[0], max(0, counted - self._last[1])
            self._joules += self._watts * seconds if self._watts else by_processor + _card_watts() * seconds
        self._last = (moment, counted) if goes_on else None


def _processor_joules() -> float:
    with suppress(OSError, ValueError):  # on most systems, only root may read it
        return int(RAPL.read_text(encoding="ascii")) / 1e6
    return 0


def _card_watts() -> float:
    with suppress(OSError, ValueError, subprocess.SubprocessError):
        if shutil.which(_NVIDIA[0]):
            return sum(map(float, subprocess.check_output(_NVIDIA, text=True, timeout=2).split()))
    return 0
