"""Builds small PDF and Word files."""

from io import BytesIO
from xml.sax.saxutils import escape, quoteattr
from zipfile import ZIP_DEFLATED, ZipFile

RELATIONSHIPS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
NAMESPACES = (
    f'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" xmlns:r="{RELATIONSHIPS}" '
    'xmlns:v="urn:schemas-microsoft-com:vml" xmlns:o="urn:schemas-microsoft-com:office:office"'
)
SCAN = None
"""In place of a page's text: a page that holds only an image."""


def pdf(*pages, title="", locked=False):
    """Each page is its text, drawn line by line."""
    kids = " ".join(f"{5 + 2 * index} 0 R" for index in range(len(pages)))
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} /MediaBox [0 0 612 792] >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>",
        f"<< /Title <{title.encode('utf-16').hex()}> >>",
    ]
    for text in pages:
        if text is SCAN:
            drawing = "600 0 0 780 0 0 cm BI /W 1 /H 1 /CS /G /BPC 8 /F /AHx ID 80> EI"
        else:
            lines = " ".join(f"<{line.encode('cp1252').hex()}> Tj T*" for line in text.split("\n"))
            drawing = f"BT /F 10 Tf 12 TL 72 740 Td {lines} ET"
        resources = "/Resources << /Font << /F 3 0 R >> >>"
        objects.append(f"<< /Type /Page /Parent 2 0 R {resources} /Contents {len(objects) + 2} 0 R >>")
        objects.append(f"<< /Length {len(drawing)} >>\nstream\n{drawing}\nendstream")
    file, offsets = "%PDF-1.4\n", ""
    for number, body in enumerate(objects, 1):
        offsets += f"{len(file):010} 00000 n \n"
        file += f"{number} 0 obj\n{body}\nendobj\n"
    lock = f"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <{'ab' * 32}> /U <{'cd' * 32}> >>"
    return (
        f"{file}xref\n0 {len(objects) + 1}\n0000000000 65535 f \n{offsets}"
        f"trailer\n<< /Size {len(objects) + 1} /Root 1 0 R /Info 4 0 R {lock if locked else ''} >>\n"
        f"startxref\n{len(file)}\n%%EOF\n"
    ).encode()


def docx(*blocks, title="", footnotes=(), links=(), parts=None):
    """Each block comes from `paragraph` or `table`. Footnotes and links are numbered from 1."""
    notes = "".join(
        f'<w:footnote w:id="{number}">{paragraph(text)}</w:footnote>'
        for number, text in enumerate(footnotes, 1)
    )
    targets = "".join(
        f'<Relationship Id="link{number}" Type="{RELATIONSHIPS}/hyperlink" Target={quoteattr(url)}/>'
        for number, url in enumerate(links, 1)
    )
    levels = "".join(
        f'<w:lvl w:ilvl="{level}"><w:numFmt w:val="{kind}"/></w:lvl>'
        for level, kind in enumerate(["decimal", "bullet"])
    )
    contents = {
        "word/document.xml": f"<w:document {NAMESPACES}><w:body>{''.join(blocks)}</w:body></w:document>",
        "word/footnotes.xml": f"<w:footnotes {NAMESPACES}>{notes}</w:footnotes>",
        "word/numbering.xml": (
            f'<w:numbering {NAMESPACES}><w:abstractNum w:abstractNumId="0">{levels}</w:abstractNum>'
            '<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num></w:numbering>'
        ),
        "word/_rels/document.xml.rels": (
            f'<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">{targets}'
            f'<Relationship Id="image" Type="{RELATIONSHIPS}/image" Target="media/1.png"/></Relationships>'
        ),
        "word/media/1.png": "pixels",
        "docProps/core.xml": f'<p><title xmlns="http://purl.org/dc/elements/1.1/">{escape(title)}</title></p>',
    }
    file = BytesIO()
    with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as package:
        for name, content in (contents | (parts or {})).items():
            package.writestr(name, content)
    return file.getvalue()


def paragraph(text, *after, style=None, list_level=None):
    """`after` comes from `link`, `footnote` or `image`. List level 0 is numbered, and 1 has bullets."""
    properties = f'<w:pStyle w:val="{style}"/>' if style else ""
    if list_level is not None:
        properties += f'<w:numPr><w:ilvl w:val="{list_level}"/><w:numId w:val="1"/></w:numPr>'
    return f"<w:p><w:pPr>{properties}</w:pPr>{_run(text)}{''.join(after)}</w:p>"


def table(*rows):
    cells = ("".join(f"<w:tc>{paragraph(text)}</w:tc>" for text in row) for row in rows)
    return f"<w:tbl>{''.join(f'<w:tr>{row}</w:tr>' for row in cells)}</w:tbl>"


def link(text, number):
    return f'<w:hyperlink r:id="link{number}">{_run(text)}</w:hyperlink>'


def footnote(number):
    return f'<w:r><w:footnoteReference w:id="{number}"/></w:r>'


def image(alt=""):
    return f'<w:r><w:pict><v:shape><v:imagedata r:id="image" o:title="{alt}"/></v:shape></w:pict></w:r>'


def _run(text):
    return f'<w:r><w:t xml:space="preserve">{escape(text)}</w:t></w:r>'
