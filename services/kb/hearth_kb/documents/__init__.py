"""Turns an uploaded PDF, Word document, web page or text file into the Markdown of a note."""

from hearth_kb.documents.conversion import convert
from hearth_kb.documents.document import Document

__all__ = ["Document", "convert"]
