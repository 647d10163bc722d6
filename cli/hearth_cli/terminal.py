"""Styled lines and progress bars."""

from collections.abc import Iterable
from typing import Self

from rich import progress as bars
from rich.console import Console
from rich.filesize import decimal
from rich.style import Style

from hearth_cli.plain import aside, printable
from hearth_common.wire.modelmgr import Progress

console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
side_console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True, stderr=True)


def say(text: str, style: str = "", link: str | None = None) -> None:
    console.print(printable(text), style=Style.parse(style) + Style(link=link))


class ProgressBars:
    """A bar for each step under way. Off a terminal, a line when a step starts."""

    def __init__(self) -> None:
        self._bars = bars.Progress(
            bars.TextColumn("{task.description}", markup=False),
            bars.BarColumn(),
            bars.TextColumn("{task.fields[size]}"),
            bars.TimeRemainingColumn(),
            console=side_console,
            transient=True,
            disable=not side_console.is_terminal,
        )
        self._tasks: dict[tuple[str, int | None], bars.TaskID] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.show([])

    def show(self, steps: Iterable[Progress]) -> None:
        current = {(step.step, step.total): step for step in steps}
        for key in self._tasks.keys() - current.keys():
            self._bars.remove_task(self._tasks.pop(key))
        for key, step in current.items():
            size = f"{decimal(step.completed or 0)} of {decimal(step.total)}" if step.total else ""
            if key not in self._tasks:
                self._tasks[key] = self._bars.add_task(printable(step.step), total=step.total, size=size)
                if self._bars.disable:
                    aside(step.step + (f" ({decimal(step.total)})" if step.total else ""))
            self._bars.update(self._tasks[key], completed=step.completed or 0, size=size)
        if not self._bars.disable:
            (self._bars.start if current else self._bars.stop)()
