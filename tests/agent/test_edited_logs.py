from datetime import UTC, datetime

from hypothesis import given
from hypothesis import strategies as st

from hearth_agent.editing import standing
from hearth_agent.schemas import LoggedEvent
from hearth_common.wire.events import AssistantMessage, FilesChanged, UserMessage


@given(st.lists(st.tuples(st.none() | st.integers(0, 50), st.booleans()), max_size=30))
def test_edits_leave_the_chat_that_a_reader_would_expect_and_every_change_to_files(steps):
    log, expected = [], []

    def add(event):
        log.append(LoggedEvent(id=len(log) + 1, at=datetime.now(UTC), event=event))
        return len(log)

    for edited, changes_files in steps:
        replaces = None
        if expected and edited is not None:
            place = edited % len(expected)
            replaces, expected = expected[place][0], expected[:place]
        turn = add(UserMessage(content="Hi", origin="typed", replaces=replaces))
        if changes_files:
            add(FilesChanged(turn=turn, paths=["a"], total=1))
        expected.append((turn, add(AssistantMessage(content="Hello"))))

    changes = [each.id for each in log if isinstance(each.event, FilesChanged)]
    assert [each.id for each in standing(log)] == sorted(
        [*changes, *(id for turn in expected for id in turn)]
    )
