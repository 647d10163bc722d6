"""Lays an HTML table out as a Markdown one."""

from collections.abc import Callable

from selectolax.lexbor import LexborNode

from hearth_kb.documents.document import UnreadableError
from hearth_kb.documents.limits import MAX_TABLE_COLUMNS

MAX_LAYOUT_ROWS = 3  # a page's top, middle and bottom


def is_layout(table: LexborNode) -> bool:
    """Whether it only positions its content, which one line for each row would ruin."""
    rows = _rows(table)
    return (
        table.attributes.get("role") == "presentation"
        or all(len(row) < 2 for row in rows)
        or any(cell.css_first("table") for row in rows for cell in row)
        or (len(rows) <= MAX_LAYOUT_ROWS and table.css_first("td :is(h1, h2, h3, pre)") is not None)
    )


def table_markdown(table: LexborNode, cell_markdown: Callable[[LexborNode], str]) -> str:
    """The first row is the header. A merged cell's text is in the first place that it covers."""
    grid: list[list[str]] = []
    free_from_row: dict[int, int] = {}  # by column
    rows = _rows(table)
    widest_span = 2 * max(map(len, rows))  # pages write colspan=100 or 9999 to mean the whole row
    for number, cells in enumerate(rows):
        row: list[str] = []
        for cell in cells:
            while free_from_row.get(len(row), 0) > number:
                row.append("")
            end = len(row) + min(_span(cell, "colspan"), widest_span)
            if end > MAX_TABLE_COLUMNS:
                raise UnreadableError(f"has a table of more than {MAX_TABLE_COLUMNS:,} columns. Split it up.")
            free_from_row |= dict.fromkeys(range(len(row), end), number + _span(cell, "rowspan"))
            row.append(cell_markdown(cell).replace("|", r"\|"))
            row += [""] * (end - len(row))
        if any(row):
            grid.append(row)
    if not grid:
        return ""
    width = max(map(len, grid))
    header = grid[0] + [""] * (width - len(grid[0]))
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * width, *grid[1:]])


def _rows(table: LexborNode) -> list[list[LexborNode]]:
    groups = sorted(table.iter(), key=lambda group: group.tag == "tfoot")
    rows = [row for group in groups for row in group.iter() if row.tag == "tr"]
    return [[cell for cell in row.iter() if cell.tag in ("td", "th")] for row in rows]


def _span(cell: LexborNode, attribute: str) -> int:
    value = (cell.attributes.get(attribute) or "").strip()
    return max(int(value[:9]), 1) if value.isdecimal() else 1
