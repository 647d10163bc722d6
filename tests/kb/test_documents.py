import asyncio
import html
import re
import sys

import psutil
import pytest
from markdown_it import MarkdownIt

from hearth_common.errors import InvalidError
from hearth_kb.documents import Document, conversion, convert, limits
from tests.support.documents import SCAN, docx, footnote, image, link, paragraph, pdf, table

OLE = bytes.fromhex("d0cf11e0a1b11ae1")
HANGING_WORKER = (sys.executable, "-c", "import time; time.sleep(60)")
LOOKS_LIKE_MARKUP = [
    "---",
    "# Not a heading",
    "===",
    "```",
    "~~~",
    "> not a quote",
    "%%hidden%% [[x]] ![[y]] #word (#other) ==marked== $a$",
    "<script>alert(1)</script> <!-- note --> &amp; ![a](https://example.org/a.png)",
    "*a* _b_ `c` \\# [^1]",
    "a | b",
    ":-- | --:",
    "[ref]: https://example.org",
    "Last ^block",
]


def read(name, content):
    return asyncio.run(convert(name, content.encode() if isinstance(content, str) else content))


def refusal(name, content):
    with pytest.raises(InvalidError) as raised:
        read(name, content)
    assert raised.value.message.startswith(f"{name} ")
    return raised.value.message


def test_a_pdf_has_a_section_for_each_page_with_text():
    first = (
        "The boiler is a well-known model, and it needs regular mainte-\n"
        "nance by a fitter who has been trained on it and who is well-\n"
        "known to the maker, at least once in every year that it runs\n"
        "without a fault.\n\nBring:\n• a café crème\n• the key"
    )
    assert read("Manual.PDF", pdf(first, SCAN, "", "Call Ann.", title="Böiler")) == Document(
        "## Page 1\n\n"
        "The boiler is a well-known model, and it needs regular maintenance by a fitter who has been trained "
        "on it and who is well-known to the maker, at least once in every year that it runs without a fault."
        "\n\nBring:\n- a café crème\n- the key\n\n## Page 4\n\nCall Ann.\n",
        title="Böiler",
        pages=4,
        notices=["Pages without text (blank or scanned) were left out: 2-3.", "Images were left out."],
    )


def test_the_rows_of_a_pdf_table_stay_on_their_lines():
    rows = "Rent for the flat in the month of May 900.00\nFood for the flat in the month of May 250.00"
    assert read("bill.pdf", pdf(rows)) == Document(f"## Page 1\n\n{rows}\n", None, 1, [])


def test_a_word_document_keeps_its_structure():
    content = docx(
        paragraph("Trip", style="Heading1"),
        paragraph("Book ", link("the ferry", 1), footnote(1), image()),
        paragraph("Pack", list_level=0),
        paragraph("Boots", list_level=1),
        paragraph("Leave", list_level=0),
        paragraph("Costs", style="Heading2"),
        table(["Item", "Price"], ["Bed | board", "40"]),
        title="Summer",
        links=["https://example.org/ferry_(night)"],
        footnotes=["Not on #Sundays."],
        parts={"word/header1.xml": paragraph("Draft")},
    )
    assert read("trip.docx", content) == Document(
        "# Trip\n\nBook [the ferry](https://example.org/ferry_%28night%29)[^1]\n\n"
        "1. Pack\n   - Boots\n2. Leave\n\n## Costs\n\n"
        "| Item | Price |\n| --- | --- |\n| Bed \\| board | 40 |\n\n[^1]: Not on \\#Sundays.\n",
        title="Summer",
        notices=["1 image was left out.", "Page headers and footers were left out."],
    )


def test_a_web_page_keeps_its_content_and_loses_its_chrome():
    page = """<title>Bread &amp; butter</title><base href="https://example.org/recipes/">
        <style>p { color: red }</style><header>Site</header><nav role=navigation hidden><a>Home</a></nav>
        <h1>Bread<a href="#bread">¶</a></h1><script>track()</script><!-- draft -->
        <p>Use <b>rye </b>and
           10<sup>2</sup> g of <code>salt_[1]</code>!<a href="salt.html">Why</a>
           <a href="javascript:go()">Go</a> <img src="https://example.org/loaf.png" alt="A loaf">
        <ol start=3><li>Mix<ul><li>well</ul><li>Bake</ol>
        <blockquote><p>Good.<p>Very.</blockquote>
        <pre><code class="language-sh"># heat\n```\n  oven</code></pre>
        <table><tr><th colspan=2>Step<th>Time<tr><td rowspan=2>Bake<td>lid on<td>20
               <tr><td><p>lid<p>off<td>15</table>
        <table><tr><td><h2>Beside</h2><td>a layout</table><footer>Imprint</footer>"""
    assert read("bread.htm", page) == Document(
        "# Bread\n\n"
        "Use **rye** and 10^2 g of `salt_[1]`\\![Why](https://example.org/recipes/salt.html) Go A loaf\n\n"
        "3. Mix\n   - well\n4. Bake\n\n> Good.\n>\n> Very.\n\n````sh\n# heat\n```\n  oven\n````\n\n"
        "| Step |  | Time |\n| --- | --- | --- |\n| Bake | lid on | 20 |\n|  | lid off | 15 |\n\n"
        "## Beside\n\na layout\n",
        title="Bread & butter",
        notices=["1 image was left out."],
    )


def test_only_the_main_part_of_a_page_is_kept_in_its_declared_charset():
    page = '<meta charset="windows-1251"><div>Меню</div><main>Привет, C# и snake_case на 5%</main>'
    assert read("a.html", page.encode("cp1251")).markdown == "Привет, C# и snake_case на 5%\n"


def test_characters_lost_to_an_undeclared_charset_are_noticed():
    page = "<p>We met at the café by the station at noon.".encode("cp1252")
    assert "UTF-8" in read("a.html", page).notices[0]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.pdf", pdf("\n".join(LOOKS_LIKE_MARKUP))),
        ("a.docx", docx(*map(paragraph, LOOKS_LIKE_MARKUP))),
        ("a.html", "<br>".join(map(html.escape, LOOKS_LIKE_MARKUP))),
        ("a.html", "<br>".join("<span></span>".join(map(html.escape, line)) for line in LOOKS_LIKE_MARKUP)),
    ],
    ids=["pdf", "docx", "html", "html in pieces"],
)
def test_text_stays_text(name, content):
    markdown = read(name, content).markdown.removeprefix("## Page 1\n")
    shown = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(markdown)
    assert set(re.findall(r"</?(\w+)", shown)) == {"p"}
    assert html.unescape(re.sub("</?p>", "", shown)).split() == " ".join(LOOKS_LIKE_MARKUP).split()
    assert not re.search(r"%%|==|\[\[|(?<!\\)[#$]|(?<!\\)\^block", markdown)


@pytest.mark.parametrize(
    ("name", "content", "markdown"),
    [
        ("a.MD", "\ufeff---\r\ntags: [a]\r\n---\r\n# [[Café]]\r\n", "---\ntags: [a]\n---\n# [[Café]]\n"),
        ("a.txt", "One\r\n\r\nTwo", "One\n\nTwo"),
        ("a.txt", "---\nnot: front matter\n---\n", "\\---\nnot: front matter\n---\n"),
        ("a.csv", "a,b\n#1,2\n", "```csv\na,b\n#1,2\n```\n"),
    ],
)
def test_text_files(name, content, markdown):
    assert read(name, content) == Document(markdown)


REFUSED = [
    ("a.xlsx", b"PK", "is a .xlsx file, which Hearth cannot read. Save it as one of these: .pdf, .docx"),
    ("README", b"Hello", "has no file ending"),
    ("a.doc", OLE, "old .doc format. Save it as .docx"),
    ("renamed.docx", OLE, "old .doc format"),
    ("locked.docx", OLE + "EncryptedPackage".encode("utf-16-le"), "password-protected"),
    ("cut.docx", docx(paragraph("Hello"))[:-40], "damaged"),
    ("scan.docx", docx(paragraph("", image())), "has no text"),
    ("empty.pdf", b"", "is empty"),
    ("cut.pdf", pdf("Hello")[:90], "damaged"),
    ("locked.pdf", pdf("Hello", locked=True), "password-protected"),
    ("scan.pdf", pdf(SCAN), "OCR"),
    ("app.html", b"<div id=app></div><script>start()</script>", "has no text"),
    ("undeclared.html", "<p>Привет".encode("cp1251"), "does not declare its encoding"),
    ("deep.html", b"<div>" * (limits.MAX_NESTING + 1), "more than 512 deep"),
    ("wide.html", b"<table><tr>" + b"<td>a" * (limits.MAX_TABLE_COLUMNS + 1), "more than 1,000 columns"),
    ("blank.txt", b" \r\n", "is empty"),
    ("latin.txt", "Tea\nCafé".encode("cp1252"), "is not UTF-8 text (line 2)"),
    ("wide.txt", "Tea".encode("utf-16-le"), "is not UTF-8"),
]


@pytest.mark.parametrize(("name", "content", "cause"), REFUSED, ids=[case[0] for case in REFUSED])
def test_a_refusal_names_the_file_and_the_cause(name, content, cause):
    assert cause in refusal(name, content)


def test_what_is_too_large_is_refused():
    assert "is larger than 32 MB" in refusal("a.pdf", bytes(limits.MAX_FILE_BYTES + 1))
    assert "note larger than 20 MB" in refusal("a.txt", b"a" * (limits.MAX_MARKDOWN_BYTES + 1))
    assert "has 10,001 pages" in refusal("a.pdf", pdf(*[""] * (limits.MAX_PDF_PAGES + 1)))
    swollen = docx(parts={"word/styles.xml": bytes(limits.MAX_DOCX_UNPACKED_BYTES)})
    assert "unpacks to more than" in refusal("a.docx", swollen)


def test_the_deepest_nesting_allowed_is_read():
    assert read("a.html", "<ul><li>" * (limits.MAX_NESTING // 2 - 1) + "Deep").markdown.endswith("- Deep\n")


def test_without_the_extra_the_error_says_how_to_install_it(monkeypatch, tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import sys; sys.modules['pypdfium2'] = None")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    assert "needs pypdfium2, which comes with the extra hearth-assistant[documents]" in refusal("a.pdf", b"%")


def test_a_parser_that_crashes_is_a_refusal(monkeypatch):
    monkeypatch.setattr(conversion, "WORKER", (sys.executable, "-c", "import os; os._exit(139)"))
    assert "crashed the reader" in refusal("a.pdf", bytes(1_000_000))


def test_a_parser_that_hangs_is_ended(monkeypatch):
    monkeypatch.setattr(conversion, "WORKER", HANGING_WORKER)
    monkeypatch.setattr(conversion, "MAX_SECONDS", 0.1)
    before = set(psutil.Process().children())
    assert "took more than 0.1 seconds" in refusal("a.pdf", bytes(1_000_000))
    assert set(psutil.Process().children()) <= before


def test_cancelling_ends_the_parser(monkeypatch):
    monkeypatch.setattr(conversion, "WORKER", HANGING_WORKER)
    before = set(psutil.Process().children())

    async def cancel():
        task = asyncio.create_task(convert("a.pdf", b"%PDF"))
        await asyncio.sleep(0.1)
        (worker,) = set(psutil.Process().children()) - before
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task
        assert not worker.is_running()

    asyncio.run(cancel())
