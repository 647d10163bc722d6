"""Reads a Word document, by way of the HTML that mammoth makes of it."""

from io import BytesIO
from xml.etree import ElementTree
from zipfile import ZipFile

import mammoth
from selectolax.lexbor import LexborHTMLParser

from hearth_kb.documents.document import Document, UnreadableError
from hearth_kb.documents.limits import MAX_DOCX_UNPACKED_BYTES
from hearth_kb.documents.markup import hanging, single_spaced
from hearth_kb.documents.renderer import Renderer

# Both a .doc and an encrypted .docx are OLE containers.
_OLE_SIGNATURE = bytes.fromhex("d0cf11e0a1b11ae1")
_ENCRYPTED_STREAM = "EncryptedPackage".encode("utf-16-le")

_STYLES = """
p[style-name='Title'] => h1.title:fresh
p[style-name='Quote'] => blockquote > p:fresh
p[style-name='Intense Quote'] => blockquote > p:fresh
p[style-name='HTML Preformatted'] => pre:separator('\\n')
p[style-name='Source Code'] => pre:separator('\\n')
"""
_NEVER_UNPACKED = ("word/media/", "word/embeddings/", "word/fonts/")
_PARTS_LEFT_OUT = {
    "Charts and diagrams": (("word/charts/", "word/diagrams/"), b""),
    "Comments": (("word/comments.xml",), b"</w:t>"),
    "Page headers and footers": (("word/header", "word/footer"), b"</w:t>"),
    "Equations": (("word/document",), b"</m:oMath>"),
}
"""The parts to look in, and what shows that there is something in them."""
_NOTE = "[id^='note:footnote-'], [id^='note:endnote-']"


def read(content: bytes) -> Document:
    if content.startswith(_OLE_SIGNATURE):
        if _ENCRYPTED_STREAM in content:
            raise UnreadableError("is password-protected. Save a copy without the password.")
        raise UnreadableError("is in Word's old .doc format, despite its name. Save it as .docx or PDF.")
    try:
        with ZipFile(BytesIO(content)) as package:
            _check_unpacked_size(package)
            title, left_out = _title(package), _left_out(package)
        page = LexborHTMLParser(_html(content))
    except UnreadableError, MemoryError, RecursionError:
        raise
    except Exception as error:  # mammoth passes on whatever a malformed part makes Python raise
        raise UnreadableError("is damaged or is not a Word document. Save it again as .docx.") from error

    renderer = Renderer()
    notes = _take_notes(page, renderer)
    body = renderer.markdown(page.body) if page.body else ""
    if not body:
        raise UnreadableError(
            "has no text. If it holds scans, run them through text recognition (OCR) first."
        )
    if heading := page.css_first("h1.title"):
        title = single_spaced(heading.text()).strip() or title
    return Document("\n\n".join([body, *notes]) + "\n", title or None, None, renderer.notices() + left_out)


def _check_unpacked_size(package: ZipFile) -> None:
    parts = [part for part in package.infolist() if not part.filename.startswith(_NEVER_UNPACKED)]
    if sum(part.file_size for part in parts) > MAX_DOCX_UNPACKED_BYTES:
        raise UnreadableError(
            f"unpacks to more than {MAX_DOCX_UNPACKED_BYTES >> 20} MB of text. Split it up."
        )


def _title(package: ZipFile) -> str:
    if "docProps/core.xml" not in package.namelist():
        return ""
    properties = ElementTree.fromstring(package.read("docProps/core.xml"))
    return single_spaced(properties.findtext("{*}title", "")).strip()


def _left_out(package: ZipFile) -> list[str]:
    return [
        f"{what} were left out."
        for what, (parts, sign) in _PARTS_LEFT_OUT.items()
        if any(sign in package.read(name) for name in package.namelist() if name.startswith(parts))
    ]


def _html(content: bytes) -> str:
    result = mammoth.convert_to_html(
        BytesIO(content),
        style_map=_STYLES,
        id_prefix="note:",
        convert_image=mammoth.images.img_element(lambda image: {}),
        include_embedded_style_map=False,
        external_file_access=False,
    )
    return str(result.value)


def _take_notes(page: LexborHTMLParser, renderer: Renderer) -> list[str]:
    """Removes the list of footnotes and endnotes from `page`, and returns them as Markdown's."""
    notes = {}
    for note in page.css(f"li:is({_NOTE})"):
        for way_back in note.css("a[href^='#note:'][href*='note-ref-']"):
            way_back.decompose()
        notes[f"#{note.id}"] = renderer.markdown(note)
        note.decompose(recursive=False)
    renderer.footnotes = {target: f"[^{number}]" for number, target in enumerate(notes, 1)}
    return [hanging(f"{renderer.footnotes[target]}: ", text, 4) for target, text in notes.items()]
