"""English patterns that several packages share."""

import re

POLITE = (
    r"(?:(?:ok|okay|hey|hi|now|please|pls|and|then|also|just|quickly|hearth|go ahead and"
    r"|(?:can|could|would|will) (?:you|u)|i(?: need| want|'d like| would like) you to)\W+){0,6}"
)
_QUESTION = re.compile(
    r"\W*(how|what|why|where|when|which|who|is|are|does|(can|could|should|do) i)\b[^.!?]*\??", re.I
)


def is_only_a_question(text: str) -> bool:
    return bool(_QUESTION.fullmatch(text))
