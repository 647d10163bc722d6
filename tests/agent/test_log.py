"""Whatever a turn logged and wherever it broke off, the session opens again with the same prompt."""

import tempfile
from contextlib import closing
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from hearth_agent.schema import MIGRATIONS
from hearth_agent.session import Session
from hearth_agent.store import SessionStore
from hearth_agent.turns.manager import INTERRUPTED, close_turn
from hearth_common.database import Database
from hearth_common.wire import events
from hearth_common.wire.modelmgr import FunctionCall, ToolCall

words = st.text(max_size=12)
calls = st.builds(
    ToolCall, id=st.none() | words, function=st.builds(FunctionCall, arguments=st.dictionaries(words, words))
)


@st.composite
def turns(draw):
    turn = [events.UserMessage(content=draw(words), origin="typed"), events.Context(before=draw(words))]
    for deltas, made in draw(
        st.lists(st.tuples(st.lists(words, max_size=3), st.lists(calls, max_size=2)), max_size=3)
    ):
        turn += [events.IterationStart(iteration=1), *(events.TextDelta(content=delta) for delta in deltas)]
        turn.append(events.AssistantMessage(content="".join(deltas), tool_calls=made))
        turn += [events.ToolResult(call_id=c.id, name=c.function.name, success=True, output="") for c in made]
    return turn[: draw(st.integers(1, len(turn)))]


@settings(max_examples=60)
@given(st.lists(turns(), max_size=3))
def test_the_prompt_only_grows_and_every_call_is_answered(script):
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(Database(Path(folder, "a.db"), MIGRATIONS)) as database,
    ):
        store = SessionStore(database)
        session = Session(store.create(events.SessionStarted(system="s", tools=[], max_iterations=1)), store)
        for turn in script:
            before = list(session.transcript.messages)
            for event in turn:
                session.append(event)
            assert store.in_turn() == [session.id]

            live, session = session.transcript, Session(session.id, store)
            assert (session.transcript.messages, session.transcript.reply) == (live.messages, live.reply)
            close_turn(session, INTERRUPTED)

            messages = session.transcript.messages
            assert messages[: len(before)] == before
            assert sum(len(m.tool_calls or []) for m in messages) == sum(m.role == "tool" for m in messages)
            assert store.in_turn() == []
