import asyncio
from collections.abc import AsyncGenerator
from unittest.mock import Mock

from hearth_common.wire import events
from hearth_voice.talk.narrator import Narrator
from tests.support.session_logs import CORRECTION, FALSE_CLAIM, build_corrected_turn


def test_correction_is_spoken_after_the_reply() -> None:
    playback = Mock()

    async def replay_turn(*_: object) -> AsyncGenerator[events.Event]:
        for event in build_corrected_turn():
            yield event

    async def speak_turn() -> None:
        turn_ended = asyncio.Event()

        def check_turn_ended() -> None:
            if not narrator.in_turn:
                turn_ended.set()

        narrator = Narrator(Mock(chat=replay_turn), "session", playback, check_turn_ended)
        await narrator.begin("Put eggs on my list")
        await turn_ended.wait()

    asyncio.run(asyncio.wait_for(speak_turn(), 10))
    assert " ".join(call.args[0] for call in playback.say.call_args_list) == f"{FALSE_CLAIM} {CORRECTION}"
    playback.clear.assert_not_called()
