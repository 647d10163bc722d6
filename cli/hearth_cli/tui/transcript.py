"""The chat on the screen. Only its latest turns are drawn, and earlier ones as they are scrolled to."""

from rich.console import RenderableType
from rich.text import Text
from textual.containers import VerticalGroup, VerticalScroll
from textual.widgets import Static

from hearth_cli.tui.blocks import Detail, blocks_of
from hearth_cli.tui.turns import Turn

TURNS_AT_ONCE = 6
MOST_TURNS = 18  # while the end is being followed


def _drawn(content: Text | str) -> RenderableType:
    if isinstance(content, Text):
        return content
    from hearth_cli.tui.prose import Prose

    return Prose(content)


class TurnView(VerticalGroup):
    def __init__(self, turn: Turn, detail: Detail) -> None:
        self.turn = turn
        self._blocks = blocks_of(turn, detail)
        self._pieces = [Static(_drawn(block.content), classes=block.kind) for block in self._blocks]
        super().__init__(*self._pieces)

    def show(self, detail: Detail) -> None:
        blocks = blocks_of(self.turn, detail)
        for piece, old, new in zip(self._pieces, self._blocks, blocks, strict=False):
            if old.kind != new.kind:
                piece.set_classes(new.kind)
            if old != new:
                piece.update(_drawn(new.content))
        added = [Static(_drawn(block.content), classes=block.kind) for block in blocks[len(self._pieces) :]]
        for piece in self._pieces[len(blocks) :]:
            piece.remove()
        self.mount_all(added)
        self._blocks, self._pieces = blocks, [*self._pieces[: len(blocks)], *added]


class Transcript(VerticalScroll, can_focus=False):
    def __init__(self, detail: Detail) -> None:
        super().__init__()
        self._detail = detail
        self._turns: list[Turn] = []
        self._views: list[TurnView] = []
        self._is_growing = False

    def on_mount(self) -> None:
        self.anchor()

    async def show(self, turns: list[Turn], *, anew: bool = False) -> None:
        """Brings the latest turns up to date, or with `anew`, all that are drawn."""
        self._turns = turns
        standing = {id(turn) for turn in turns}
        surplus = self._views[:-MOST_TURNS] if self.is_vertical_scroll_end else []
        gone = [view for view in self._views if id(view.turn) not in standing or view in surplus]
        self._views = [view for view in self._views if view not in gone]
        for view in self._views if anew else self._views[-1:]:
            view.show(self._detail)
        last = self._views[-1].turn.id if self._views else 0
        later = [turn for turn in turns if turn.id > last]
        added = [TurnView(turn, self._detail) for turn in (later if self._views else later[-TURNS_AT_ONCE:])]
        self._views += added
        if gone:
            await self.remove_children(gone)
        if added:
            await self.mount_all(added)

    def say(self, text: Text) -> Static:
        """Something of the client's own, which is not part of the chat."""
        self.mount(line := Static(text, classes="own"))
        self.anchor()
        return line

    async def clear(self) -> None:
        self._views = []
        await self.remove_children()

    async def page_up(self) -> None:
        self.scroll_page_up(animate=False)
        await self._show_earlier()

    async def on_mouse_scroll_up(self) -> None:
        await self._show_earlier()

    async def _show_earlier(self) -> None:
        if self._is_growing or not self._views or self.scroll_y > self.size.height:
            return
        earlier = [turn for turn in self._turns if turn.id < self._views[0].turn.id][-TURNS_AT_ONCE:]
        if not earlier:
            return
        self._is_growing, from_end = True, self.max_scroll_y - self.scroll_target_y
        views, first = [TurnView(turn, self._detail) for turn in earlier], self._views[0]
        self._views[:0] = views
        await self.mount_all(views, before=first)

        def keep_place() -> None:
            self.scroll_to(y=self.max_scroll_y - from_end, animate=False, immediate=True)
            self._is_growing = False

        self.call_after_refresh(keep_place)
