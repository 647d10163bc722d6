"""Downloads from Hugging Face, into its standard cache."""

import asyncio
import os
import threading
import warnings
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from typing import Any

from hearth_common.errors import HearthError, UnavailableError
from hearth_common.wire.modelmgr import Progress, Report

os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
# Its bars would be drawn over Hearth's own. fastembed tries to turn them back on, which warns.
os.environ["HF_HUB_DISABLE_PROGRESS_BARS"] = "1"
warnings.filterwarnings("ignore", "Cannot enable progress bars")

LARGE_FILE_BYTES = 10_000_000  # a smaller one is done before its progress could be read


async def detached[T](function: Callable[[], T]) -> T:
    """Runs `function` in a thread that cannot hold up Ctrl+C, as a download of gigabytes would."""
    outcome: Future[T] = Future()
    outcome.set_running_or_notify_cancel()

    def run() -> None:
        try:
            outcome.set_result(function())
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return await asyncio.wrap_future(outcome)


def list_files(repository: str) -> list[str]:
    from huggingface_hub import HfApi

    try:
        return [file.rfilename for file in HfApi().model_info(repository).siblings or []]
    except Exception as error:  # the client's own errors and its HTTP library's have no common base
        raise _failure(repository, error) from error


def download(repository: str, name: str, report: Report) -> Path:
    from huggingface_hub import hf_hub_download
    from huggingface_hub.utils.tqdm import tqdm

    class Reporter(tqdm):
        def __init__(self, *args: Any, **options: Any) -> None:
            super().__init__(*args, **options | {"disable": True})  # type: ignore[no-untyped-call]

        def update(self, n: float | None = 1) -> None:
            self.n += int(n or 0)
            if max(self.n, self.total or 0) >= LARGE_FILE_BYTES:
                report(Progress(step=f"Downloading {repository}", completed=self.n, total=self.total))

        def update_transfer(self, n: float) -> None:
            """Without this, a Xet download makes a second bar that counts the same bytes."""

    try:
        return Path(hf_hub_download(repository, name, tqdm_class=Reporter))
    except Exception as error:
        raise _failure(repository, error) from error


def _failure(repository: str, error: Exception) -> HearthError:
    cause = str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
    return UnavailableError(
        f"Could not get {repository} from Hugging Face: {cause}. "
        "Check the name and the network; a gated model also needs HF_TOKEN."
    )
