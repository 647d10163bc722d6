"""Matches text that differs only in quotes, dashes, space characters or Unicode normalization."""

import re
import unicodedata

import regex
from rapidfuzz.distance import Indel

SPACES = " \u00a0\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u202f\u205f\u3000"
SINGLE_QUOTES = "'‘’‚‛′"
DOUBLE_QUOTES = '"“”„‟″«»'
DASHES = "-\u2010\u2011\u2012\u2013\u2014\u2015\u2212"

_VARIANT_PATTERNS = {
    character: f"[{re.escape(group)}]"
    for group in (SPACES, SINGLE_QUOTES, DOUBLE_QUOTES, DASHES)
    for character in group
} | dict.fromkeys(("...", "…"), r"(?:\.\.\.|…)")
_TOKEN = regex.compile(r"\.\.\.|\w+|\X")  # Unlike in `re`, `\w` includes combining marks.
_COMBINING_MARK = r"[\u0300-\u036f\u3099\u309a]"


def build_variant_pattern(text: str) -> str:
    """Return an `re` pattern for `text` in any typography, which never ends before a combining mark."""
    patterns = []
    for token in _TOKEN.findall(text):
        if token in _VARIANT_PATTERNS:
            patterns.append(_VARIANT_PATTERNS[token])
        else:
            forms = {token, unicodedata.normalize("NFC", token), unicodedata.normalize("NFD", token)}
            patterns.append(f"(?:{'|'.join(map(re.escape, sorted(forms)))})")
    return "".join(patterns) + f"(?!{_COMBINING_MARK})"


def copy_typography(passage: str, old: str, new: str) -> tuple[str, str]:
    """Respell `old`, and the tokens of `new` that are unchanged from it, as they are in `passage`.

    `passage` is a match of `old`. If its spacing differs, whitespace tokens are not respelled.
    """
    old_tokens, new_tokens, passage_tokens = map(_TOKEN.findall, (old, new, passage))
    indexes = list(range(len(old_tokens)))
    if not re.fullmatch(build_variant_pattern(old), passage):
        indexes = [index for index in indexes if not old_tokens[index].isspace()]
        passage_tokens = [token for token in passage_tokens if not token.isspace()]
    if len(indexes) != len(passage_tokens):
        return passage, new
    respelled = list(old_tokens)
    for index, token in zip(indexes, passage_tokens, strict=True):
        respelled[index] = token
    for block in Indel.opcodes(old_tokens, new_tokens).as_matching_blocks():
        new_tokens[block.b : block.b + block.size] = respelled[block.a : block.a + block.size]
    return "".join(respelled), "".join(new_tokens)
