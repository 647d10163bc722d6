import difflib

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from hearth_agent.workspace import edits, patches
from hearth_agent.workspace.diffs import unified_diff
from hearth_agent.workspace.text_files import decode
from hearth_common.errors import InvalidError

lines = st.lists(st.text("ab -+@\t", max_size=5), max_size=14)
newlines = st.sampled_from(["\n", "\r\n"])


@pytest.mark.parametrize(
    ("text", "old", "new", "result"),
    [
        ("a = 1\r\nb = 2\r\n", "a = 1\nb = 2", "a = 3\nc = 4\nb = 2", "a = 3\r\nc = 4\r\nb = 2\r\n"),
        ("a\r\nb\nc\r\n", "c", "d", "a\r\nb\nd\r\n"),
        (
            "if x:\n\tgo()\n\tstop()\n",
            "    go()\n    stop()",
            "    if y:\n        go()",
            "if x:\n\tif y:\n\t\tgo()\n",
        ),
        (
            "def f():\n    a()\n    b()\n",
            "a()\nb()",
            "a()\nc()\nb()",
            "def f():\n    a()\n    c()\n    b()\n",
        ),
        ("if x:\n    a()\n", "if x:\na()", "if y:\nb()", "if y:\n    b()\n"),
        ("port   = 80  # web\n", "port=80", "port = 81", "port = 81  # web\n"),
        ("a\n  b  c\nd\n", "b c", "", "a\nd\n"),
        ("a:\n        go()\n", "    go()", "    go()\n    more()", "a:\n        go()\n        more()\n"),
        ("one\ntwo\n", "2| two", "2| three", "one\nthree\n"),
        ("x", "x", r"\1 \g<0>", r"\1 \g<0>"),
    ],
)
def test_an_edit_forgives_whitespace(text, old, new, result):
    assert edits.replace(text, old, new) == result


@pytest.mark.parametrize(
    ("text", "old", "new", "expected"),
    [
        ("“Hi”, it’s Bob. “Bye”", '"Hi", it\'s Bob', '"Hi", it\'s Ann', "“Hi”, it’s Ann. “Bye”"),
        ('say("hi")', "say(“hi”)", "say(“ho”)", 'say("ho")'),
        ("9–5 at 10\u00a0km… ok", "9-5 at 10 km... ok", "9-6 at 10 km... ok", "9–6 at 10\u00a0km… ok"),
        ("10\u202fkm away", "10 km away", "10 km off", "10\u202fkm off"),
        ("cafe\u0301 one, the\u0301", "caf\u00e9 one", "caf\u00e9 two", "cafe\u0301 two, the\u0301"),
        ("caf\u00e9 one", "cafe\u0301 one", "cafe\u0301 two", "caf\u00e9 two"),
        ("\u1112\u1161\u11ab 1", "\ud55c 1", "\ud55c 2", "\u1112\u1161\u11ab 2"),
        ("“a”\r\n“b”\r\n", '"a"\n"b"', '"a"\n"c"', "“a”\r\n“c”\r\n"),
        ("x:\n\t“e\u0301” = 1\n", '    "\u00e9"=1', '    "\u00e9" = 2', "x:\n\t“e\u0301” = 2\n"),
        ("it’s, it's", "it's", "it is", "it’s, it is"),
        ("it’s", "it's", 'it "is"', 'it "is"'),
    ],
)
def test_edit_matches_other_typography_and_preserves_it(text: str, old: str, new: str, expected: str) -> None:
    assert edits.replace(text, old, new) == expected


def test_edit_of_all_matches_preserves_the_typography_of_each() -> None:
    assert edits.replace("“a” „a“", '"a"', '"b"', everywhere=True) == "“b” „b“"


@pytest.mark.parametrize(
    ("text", "old", "cause"),
    [
        ("“a”\n„a“", '"a"', r"more than one place \(line 1, 2\)"),
        ("l’e\u0301", "l'e", "not in the file"),
        ("x = 1\ny\nx = 1\n", "x = 1", r"more than one place \(line 1, 3\)"),
        ("x = 1\nx  =  1\n", "x=1", "more than one place"),
        ("aaa", "aa", "more than one place"),
        ("port = 8080\n", "port=80", "closest is line 1: port = 8080"),
        ("not able", "notable", "not in the file"),
        ("x = 10.5", "x=10", "not in the file"),
        ("x", "", "old is empty"),
    ],
)
def test_an_edit_never_guesses(text, old, cause):
    with pytest.raises(InvalidError, match=cause):
        edits.replace(text, old, "z")


@given(lines, lines, newlines, st.text("xy \n", max_size=6))
def test_an_edit_changes_only_its_target(before, after, newline, new):
    assume(before or after)  # a single line does not show its newline
    head, tail = newline.join([*before, ""]), newline.join(["", *after])
    assert edits.replace(f"{head}MARK{tail}", "MARK", new) == head + new.replace("\n", newline) + tail


@given(lines, lines, newlines)
def test_a_diff_of_two_texts_turns_one_into_the_other(old, new, newline):
    assume(old != new and old)
    before, after = ("".join(line + newline for line in each) for each in (old, new))
    for diff in (unified_diff("f", before, after), "\n".join(difflib.unified_diff(old, new, lineterm=""))):
        assert patches.apply(before, diff) == after


@given(st.integers(0, 500), st.integers(0, 19), st.sampled_from(["@@ -{0},3 +{0},3 @@\n", "@@\n", ""]))
def test_wrong_line_numbers_do_not_matter(stated, place, header):
    text = "".join(f"line {number}\n" for number in range(21))
    diff = f"{header.format(stated)} line {place}\n-line {place + 1}\n+new\n"
    assert patches.apply(text, diff) == text.replace(f"line {place + 1}\n", "new\n")


def test_a_diff_is_applied_whole_or_not_at_all():
    text = "a\nx\nb\nx"
    assert patches.apply(text, "```diff\n@@ -4 +4 @@\n-x\n+y\n```") == "a\nx\nb\ny"
    assert patches.apply("all:\n\tgo\n", " all:\n-    go\n+    run") == "all:\n\trun\n"
    assert patches.apply(text, "@@\n b\n-x\n\\ No newline at end of file\n+x") == f"{text}\n"
    for diff, cause in [
        ("--- /dev/null\n+++ a\n@@ -0,0 +1 @@\n+a", "already exists"),
        ("@@ -9 +9 @@\n-x\n+y", "matches at lines 2, 4"),
        ("@@\n-a\n+A\n@@\n-missing\n+y", "Hunk 2 does not match"),
        ("@@\n-a\n+A\n@@\n-a\n+B", "both cover line 1"),
        ("--- a\n+++ a\n@@\n-a\n--- b\n+++ b\n@@\n-b", "several files"),
        ("@@\n+where?", "does not say where"),
    ]:
        with pytest.raises(InvalidError, match=cause):
            patches.apply(text, diff)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("All tests passed\n" * 50 + "\x1b[0m", "utf-8"),
        ("The first page.\n\f\nThe second page.\n", "utf-8"),
        ('<meta charset="windows-1252">\n', "cp1252"),
    ],
    ids=["colour", "form feed", "declared"],
)
def test_what_is_added_to_an_ascii_file_is_utf8_unless_it_declares_otherwise(text, encoding):
    assert decode(text.encode(), "f").encode(f"{text}café", "f") == f"{text}café".encode(encoding)


@given(st.binary(max_size=40) | st.builds(str.encode, st.text(), st.sampled_from(["utf-8-sig", "utf-16"])))
def test_whatever_is_read_as_text_is_written_back_as_it_was(content):
    try:
        file = decode(content, "f")
    except InvalidError:
        assume(False)
    assert file.encode(file.text, "f") == content
