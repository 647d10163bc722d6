import asyncio
import functools
import re
import signal
import threading

from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from hearth_cli.tui.blocks import paragraphs
from tests.support.hearth import wait_for
from tests.support.scripted_ollama import Refusal, calls, says, text
from tests.support.session_logs import (
    CORRECTION,
    FALSE_CLAIM,
    build_corrected_turn,
    build_task_turn,
    import_session,
)
from tests.support.terminal import client, on_terminal


def on_loop(test):
    return functools.wraps(test)(lambda **fixtures: asyncio.run(test(**fixtures)))


@on_loop
async def test_a_reply_streams_messages_queue_and_ctrl_c_stops_only_the_turn(hearth, ollama, monkeypatch):
    monkeypatch.setenv("HEARTH_WATTS", "36000")
    more = threading.Event()
    thinking = {"message": {"role": "assistant", "content": "", "thinking": "Hidden thought"}}
    ollama.will(
        [thinking, *text("**Once** "), more, *says("upon [red]a[/] <b>time</b>")],
        [*text("Never ending"), threading.Event()],
    )
    async with client(hearth) as screen:
        await screen.type("A story")
        await screen.until(
            lambda: any("A story" in each["messages"][-1]["content"] for each in ollama.read_aheads)
        )
        await screen.press("enter")
        await screen.shows("Once", "Writing", " Wh")
        await screen.enter("Another")
        await screen.shows("1 queued")
        await screen.resize(80, 24)
        more.set()
        await screen.shows("Once upon [red]a[/] <b>time</b>", "first words in", "Never ending", "% context")
        assert "Hidden thought" not in screen.text
        await screen.press("ctrl+r")
        await screen.shows("Hidden thought")

        await screen.enter("Held back")
        await screen.press("ctrl+c")
        await screen.shows("The turn was stopped", "Ready", "│ Held back")
        assert len(ollama.chats) == 2


@on_loop
async def test_work_is_allowed_by_one_key_nested_under_its_plan_and_undone(hearth, ollama, tmp_path):
    (project := tmp_path / "project").mkdir()
    ollama.will(
        calls("update_plan", steps=["Write", "Count"]),
        calls("write", path="a.txt", content="alpha\n"),
        calls("update_plan", steps=["[x] Write", "Count"]),
        calls("bash", command="seq 101 120; echo beta > b.txt"),
        says("Done."),
    )
    async with client(hearth, size=(160, 50), directory=project) as screen:
        await screen.enter("Go")
        await screen.shows("Allow write?", "[y] yes")
        await screen.type("you say")
        await screen.shows("Shift+Tab to answer", "│ you say")
        await asyncio.sleep(1.2)
        assert not (project / "a.txt").exists()
        await screen.press("shift+tab", "y")
        await screen.shows("Allow bash?")
        await screen.press("shift+tab", "e")
        await screen.shows("Enter confirms [e]")
        await screen.press("enter")
        await screen.shows("Done.", "14 more lines", "2/2", "│ beta")
        assert re.search(r"● Write.*write #1.*\+alpha.*◐ Count.*bash #2", screen.text, re.DOTALL)
        await screen.press("f6", "ctrl+c")
        await screen.shows("1/2")
        await screen.enter("/expand 2")
        await screen.shows("│ 102")
        await screen.enter("/authorize")
        await screen.shows("allow here  *")
        await screen.enter("/undo")
        await screen.shows("Undid the changes")
        assert list(project.iterdir()) == []


@on_loop
async def test_keys_reach_a_command_that_runs_in_the_background(hearth, ollama):
    ollama.will(
        calls("bash", command="echo Name?; read name; echo Hello-$name", background=True), says("Ok.")
    )
    async with client(hearth, yolo=True) as screen:
        await screen.enter("Start it")
        await screen.shows("F8 to type")
        await screen.press("f8")
        await screen.enter("Ada")
        await screen.shows("Hello-Ada", "Ended")


@on_loop
async def test_lines_pastes_files_and_shared_output_reach_the_model(hearth, ollama, tmp_path):
    (project := tmp_path / "project").mkdir()
    (project / "my notes.txt").write_text("From the file")
    ollama.will(says("One."), says("Two."), Refusal(400, "bad template"))
    async with client(hearth, directory=project) as screen:
        await screen.enter("!echo shared-$((6*7))")
        await screen.shows("1 output to share")
        await screen.enter("!!echo kept-$((6*7)); sleep 60")
        await screen.shows("kept-42")
        await screen.press("ctrl+c")
        await screen.enter("First\\")
        await screen.type("see @my")
        await screen.press("tab", "ctrl+j")
        await screen.enter("third")
        await screen.shows("One.", "Ready")
        assert "First\nsee @my\\ notes.txt \nthird" in ollama.last_message
        assert all(each in ollama.last_message for each in ("From the file", "shared-42"))
        assert "kept-42" not in ollama.last_message

        screen.paste("one\ntwo\nthree")
        await screen.shows("[pasted #1")
        await screen.press("backspace")
        screen.paste("!touch ran\r\nline two\r\nline three")
        await screen.shows("│ [pasted #2: 3 lines")
        await screen.press("enter")
        await screen.shows("Two.", "Ready")
        assert screen.app.chat.log.turns[-1].message["origin"] == "pasted"
        assert "!touch ran\nline two\nline three" in ollama.last_message
        assert not (project / "ran").exists()
        await screen.press("up", "enter")
        await screen.shows("bad template")


@on_loop
async def test_a_long_chat_is_shared_live_with_another_front_through_a_restart(hearth, ollama):
    session = hearth.session()
    for number in range(20):
        ollama.will(says(f"Reply {number}."))
        session.say(f"Question {number}")
    async with client(hearth, session=session.id, size=(80, 24)) as screen:
        await screen.shows("Reply 19.", "40 messages")
        await asyncio.to_thread(hearth.stop)
        await screen.enter("Not lost")
        await screen.shows("does not answer", "│ Not lost")
        await asyncio.to_thread(hearth.start)
        ollama.will(says("From elsewhere."))
        session.say("Again", replaces=screen.app.chat.log.turns[-1].id)
        await screen.shows("From elsewhere.", "Ready")
        assert "Reply 19." not in screen.text
        for _ in range(30):
            await screen.press("pageup")
        await screen.shows("Question 0")


@on_loop
async def test_each_command_answers(hearth, ollama):
    hearth.post("/v1/memory", text="I keep bees")
    ollama.will(says("Hi."), says("1. Banking the coals\n2. No"), says("Go slowly."), says("A summary."))
    async with client(hearth) as screen:
        await screen.enter("Hello")
        for line, expected in [
            ("", "Hi."),
            ("/help", "/authorize"),
            ("/tools", "web_fetch:"),
            ("/skills", "learn this as a skill"),
            ("/agents", "no AGENTS.md"),
            ("/stats", "turns: 1"),
            ("/model", "test:1b  chat"),
            ("/model nope", "not installed"),
            ("/memory bees", "I keep bees"),
            ("/forget wasps", "Nothing was forgotten"),
            ("/forget bees", "Forgot: I keep bees"),
            ("/undo", "Remembered again"),
            ("/knowledge oil chain", "Garage.md > Bicycle"),
            ("/queue", "waiting"),
            ("/settings num_ctx 4096", "4096 (from the next start)"),
            ("/diagnose", "Notes: 2"),
            ("/phrases refresh", "│ Banking the coals"),
            ("/phrases off", "phrases are off"),
            ("/wisdom", "Go slowly."),
            ("/copy", "Copied"),
            ("/collapse 7", "has 0 tool calls"),
            ("/compact", "Summarised."),
            ("/new", "To continue"),
            ("/nope", "no command /nope"),
        ]:
            await screen.enter(line)
            await screen.shows(expected)
        assert screen.app.clipboard == "Hi."
    assert len(hearth.get("/v1/agent/sessions", empty=False)["items"]) == 1


def test_it_starts_hearth_shows_escapes_as_text_and_leaves_it_running(unstarted, ollama):
    ollama.will(says("Safe \x1b]0;title\x07 &#27;]0;other `end`"))
    (unstarted.folder / ".env").write_text("HEARTH_HOST=0.0.0.0")
    with on_terminal(unstarted) as program:
        program.until("If they are yours")
    (unstarted.folder / ".env").unlink()
    try:
        with on_terminal(unstarted, NO_COLOR="1") as program:
            program.until("Started Hearth")
            program.type("Helo\x7flo\r")
            program.until("first words in")
            program.type("\x1bOQ")  # F2
            program.until("Copy mode")
            wait_for(program.takes_single_keys)
            program.type("\x03")
            program.until("Ready")
            program.type("\x04")
            program.until("To continue")
        assert program.process.returncode == 0
        assert b"]0;title" in program.written
        assert not re.search(rb"\x1b\]0;|\x1b\[(\d+;)*(3[0-8]|4[0-8]|9\d)[;m]", program.written)
        assert unstarted.run("sessions", "list").stdout.endswith(f"Hello  ({unstarted.folder})\n")
    finally:
        assert unstarted.run("stop").returncode == 0
    assert "No Hearth is running" in unstarted.run("ask", "Hi").stderr


def test_closing_the_terminal_or_ending_a_script_stops_the_turn(hearth, ollama):
    session = hearth.session()
    for ending, arguments, keys in [(signal.SIGHUP, (), "Go\r"), (signal.SIGTERM, ("ask", "Go"), "")]:
        ollama.will([*text("Endless"), threading.Event()])
        with on_terminal(hearth, *arguments, "--session", session.id) as program:
            if keys:
                program.until("Ready")
                program.type(keys)
            program.until("Endless")
            program.process.send_signal(ending)
            program.process.wait(20)
        assert not hearth.get(session.path)["running"]


@given(st.lists(st.sampled_from(["", " ", "text", "  indented", "- item", "```", "```py", "~~~", "````"])))
def test_cutting_a_reply_into_paragraphs_loses_no_line_and_cuts_no_code_block(lines):
    def code_in(markdown):
        fences = (token for token in MarkdownIt().parse(markdown) if token.type == "fence")
        return [token.content.split() for token in fences]

    pieces = paragraphs(whole := "\n".join(lines))
    assert "\n".join(pieces).split() == whole.split()
    assert [code for piece in pieces for code in code_in(piece)] == code_in(whole)


@on_loop
async def test_a_reply_is_rated_and_corrected(hearth, ollama):
    ollama.will(says("Five."))
    async with client(hearth) as screen:
        await screen.enter("Two and two?")
        await screen.shows("first words in")
        await screen.enter("/rate good")
        await screen.shows("Rated good")
        await screen.enter("/correct It is [b]four.")
        await screen.shows("Your correction: It is [b]four.")
        await screen.type("/correct Four:")
        await screen.press("ctrl+j")
        await screen.enter("    2 + 2")
        await screen.shows("Your correction: Four:")
    assert r"Four:\n    2 + 2" in hearth.run("eval", "export").stdout


@on_loop
async def test_resumed_chat_shows_a_framed_correction_and_task_rows(hearth) -> None:
    session_id = import_session(hearth, [*build_task_turn(), *build_corrected_turn()])
    async with client(hearth, session=session_id) as screen:
        await screen.shows(FALSE_CLAIM, f"┃ Warning from Hearth: {CORRECTION}")
        await screen.shows("✓ edit_note #2 Shopping", "#3 rent · Friday", "? set_reminder #4 buy eggs · soon")
        assert (screen.text.count(CORRECTION), "{}" in screen.text) == (1, False)
