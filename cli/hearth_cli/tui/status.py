"""The line at the bottom. Where the terminal is narrow, what matters least goes first."""

from rich.cells import cell_len
from rich.text import Text

from hearth_cli.tui.blocks import Detail, plain
from hearth_cli.tui.turns import Log

SEPARATOR = " · "


def state_of(log: Log, phrase: str, waited: float) -> Text:
    if (turn := log.running) is None:
        return Text("● Ready", "green")
    if turn.request:
        return Text("● Waiting for you", "yellow")
    doing = turn.status or (
        f"Running {turn.calls[-1].name}" if turn.calls and not turn.calls[-1].result else None
    )
    return plain(
        f"● {(doing or '').rstrip('.') or ('Writing' if turn.text else phrase)}… {waited:.0f} s", "yellow"
    )


def status_line(
    state: Text, model: str, log: Log, detail: Detail, marks: list[str], energy: str, width: int
) -> Text:
    stats = log.stats
    toggles = {"yolo": log.started["yolo"], "reasoning": detail.reasoning, "full tools": detail.tools}
    used = (
        stats.get("context_tokens") and f"{100 * stats['context_tokens'] // stats['context_length']}% context"
    )
    speed = stats.get("output_ms") and f"{1000 * stats['output_tokens'] / stats['output_ms']:.0f} tok/s"
    said = sum(1 + bool(turn.text) for turn in log.turns)
    messages = f"{said} message{'s' * (said != 1)}"
    active = [name for name, is_on in toggles.items() if is_on]
    parts = list(filter(None, [*marks, *active, model, used, speed, messages, energy]))
    while parts and state.cell_len + sum(cell_len(SEPARATOR + part) for part in parts) > width:
        parts.pop()
    return state + plain("".join(SEPARATOR + part for part in parts), "dim")
