"""Reads a web page's content, without what surrounds it."""

from selectolax.lexbor import LexborHTMLParser, LexborNode

from hearth_kb.documents.document import Document, UnreadableError
from hearth_kb.documents.markup import single_spaced
from hearth_kb.documents.renderer import Renderer

MAX_UNDECODED_SHARE = 0.05

_NOT_CONTENT = """
    script, style, noscript, template, title, noframes, noembed, iframe, object, svg, canvas, audio, video,
    select, datalist, button:not(:is(h1, h2, h3, h4, h5, h6) *), dialog, annotation, annotation-xml,
    nav, [role=navigation], [role=search], [role=contentinfo], [role=dialog],
    :is(header, [role=banner]):not(:is(main, [role=main], article, section) *):not(:has(h1)),
    footer:not(:is(main, [role=main], article, section, blockquote) *),
    [hidden]:not([hidden=until-found]), [style*="display:none"], [style*="display: none"]
"""


def read(content: bytes) -> Document:
    page = LexborHTMLParser(content, encoding=True)
    title = page.css_first("head > title")
    renderer = Renderer(_address(page))
    body = page.body and _content(page.body)
    markdown = renderer.markdown(body) if body else ""
    if not markdown:
        raise UnreadableError("has no text. If scripts fill the page in, print it to a PDF from a browser.")

    notices = renderer.notices()
    undecoded = markdown.count("\ufffd")
    if undecoded > len(markdown) * MAX_UNDECODED_SHARE:
        raise UnreadableError(
            "is damaged, or is not UTF-8 and does not declare its encoding. Save it with the encoding UTF-8."
        )
    if undecoded:
        notices.append("Some characters were unreadable and show as \ufffd. Save the page as UTF-8.")
    name = title or page.css_first("h1")
    return Document(markdown + "\n", (name and single_spaced(name.text()).strip()) or None, None, notices)


def _address(page: LexborHTMLParser) -> str:
    """Where the page says it came from, which its relative links start from."""
    link = page.css_first("base[href*='://']") or page.css_first("link[rel=canonical][href*='://']")
    return (link and link.attributes["href"]) or ""


def _content(body: LexborNode) -> LexborNode:
    for node in reversed(body.css(_NOT_CONTENT)):
        if node.tag != "body":  # some pages hide it until their scripts have run
            node.decompose(recursive=False)
    mains = body.css("main, [role=main]:not(main)")
    return mains[0] if len(mains) == 1 and mains[0].text().strip() else body
