"""Reads a PDF's text, a section for each page."""

import re
from collections.abc import Iterator
from contextlib import closing
from itertools import groupby

import pypdfium2
from pypdfium2 import raw as pdfium

from hearth_kb.documents.document import Document, UnreadableError, check_size
from hearth_kb.documents.limits import MAX_PDF_PAGES
from hearth_kb.documents.markup import single_spaced
from hearth_kb.documents.paragraphs import LINE_END_HYPHEN, Line, compounds_in, page_markdown

MAX_RANGES_NAMED = 20

_LINE = re.compile(r"\S(?:[^\r\n]*\S)?")
_DAMAGED = "is damaged or is not a PDF. Download or export it again."


def read(content: bytes) -> Document:
    pdf = _open(content)
    if len(pdf) > MAX_PDF_PAGES:
        raise UnreadableError(f"has {len(pdf):,} pages, and the limit is {MAX_PDF_PAGES:,}. Split it up.")
    pages: dict[int, list[Line]] = {}
    damaged = []
    has_images = False
    characters = 0
    for number in range(1, len(pdf) + 1):
        try:
            with closing(pdf[number - 1]) as page:
                pages[number] = list(_lines(page.get_textpage()))
                has_images = has_images or any(page.get_objects([pdfium.FPDF_PAGEOBJ_IMAGE]))
        except pypdfium2.PdfiumError:
            damaged.append(number)
        else:
            characters += sum(len(line.text) for line in pages[number])
            check_size(characters)
    if damaged and not characters:
        raise UnreadableError(_DAMAGED)
    if not characters:
        raise UnreadableError(
            "has no text: its pages are blank or scanned. Run it through text recognition (OCR) first."
        )

    notices = []
    if blank := [number for number, lines in pages.items() if not lines]:
        notices.append(f"Pages without text (blank or scanned) were left out: {_ranges(blank)}.")
    if damaged:
        notices.append(f"Damaged pages were left out: {_ranges(damaged)}.")
    if has_images:
        notices.append("Images were left out.")
    if pdf.get_formtype() != pdfium.FORMTYPE_NONE:
        notices.append("Anything typed into form fields was left out. To keep it, print the form to a PDF.")
    compounds = compounds_in(line for lines in pages.values() for line in lines)
    sections = [f"## Page {n}\n\n{page_markdown(lines, compounds)}\n" for n, lines in pages.items() if lines]
    return Document("\n".join(sections), _title(pdf), len(pdf), notices)


def _open(content: bytes) -> pypdfium2.PdfDocument:
    try:
        return pypdfium2.PdfDocument(content)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY):
            raise UnreadableError("is password-protected. Save a copy without the password.") from error
        raise UnreadableError(_DAMAGED) from error


def _title(pdf: pypdfium2.PdfDocument) -> str | None:
    try:
        return single_spaced(pdf.get_metadata_value("Title")).strip() or None
    except UnicodeDecodeError:
        return None


def _lines(page: pypdfium2.PdfTextPage) -> Iterator[Line]:
    def box(offset: int) -> tuple[float, float, float, float]:
        index = pdfium.FPDFText_GetCharIndexFromTextIndex(page, offset)
        left, bottom, right, top = page.get_charbox(min(max(index, 0), page.count_chars() - 1), loose=True)
        return left, bottom, right, top

    text = page.get_text_range(errors="replace")
    surplus = 0  # PDFium's offsets count an emoji or a mathematical letter as two
    for line in _LINE.finditer(text):
        left, first_bottom, _, top = box(line.start() + surplus)
        surplus += len(line[0].encode("utf-16-le")) // 2 - len(line[0])
        _, last_bottom, right, _ = box(line.end() - 1 + surplus)
        words = LINE_END_HYPHEN.join(map(single_spaced, line[0].split(LINE_END_HYPHEN))).strip()
        if words:
            yield Line(words, left, right, first_bottom, last_bottom, top - first_bottom)


def _ranges(numbers: list[int]) -> str:
    """Such as `2, 5-9`."""
    runs = [[n for _, n in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])]
    named = [f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs[:MAX_RANGES_NAMED]]
    others = sum(map(len, runs[MAX_RANGES_NAMED:]))
    return ", ".join(named) + (f" and {others} more" if others else "")
