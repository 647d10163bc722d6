"""Markdown in the terminal's own colours. Its parser is loaded with the first reply."""

from rich.console import Console, ConsoleOptions, RenderResult
from rich.markdown import Markdown, TableElement
from rich.segment import Segment
from rich.style import Style
from rich.table import Table

from hearth_cli.plain import printable

_AS_WRITTEN = {"html_inline": "text", "softbreak": "hardbreak"}


class _WrappingTable(TableElement):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        for table in super().__rich_console__(console, options):
            for column in table.columns if isinstance(table, Table) else ():
                column.overflow = "fold"
            yield table


class _Markdown(Markdown):
    elements = Markdown.elements | {"table_open": _WrappingTable}


class Prose:
    def __init__(self, markdown: str) -> None:
        # A link shows its address, so that its words cannot hide where it leads.
        self._markdown = _Markdown(markdown, code_theme="ansi_dark", hyperlinks=False)
        self._lines: dict[int, list[list[Segment]]] = {}
        for token in self._markdown.parsed:
            if token.type == "html_block":  # Rich would leave it out
                token.type = "code_block"
            for child in token.children or ():
                child.type = _AS_WRITTEN.get(child.type, child.type)
                if child.markup == "__":  # far more often in a name, such as __init__.py, than for emphasis
                    child.type, child.content = "text", "__"

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        """Textual asks once for the height and once to draw."""
        if options.max_width not in self._lines:
            lines = console.render_lines(self._markdown, options.update(height=None), pad=False)
            while lines and not "".join(segment.text for segment in lines[0]).strip():
                del lines[0]
            while lines and not "".join(segment.text for segment in lines[-1]).strip():
                del lines[-1]
            self._lines = {options.max_width: [list(map(_cleaned, line)) for line in lines]}
        for line in self._lines[options.max_width]:
            yield from (*line, Segment.line())


def _cleaned(segment: Segment) -> Segment:
    """An entity such as `&#27;` is decoded after the text was cleaned. A background may clash."""
    style = segment.style and segment.style.without_color + Style(color=segment.style.color)
    return Segment(printable(segment.text), style)
