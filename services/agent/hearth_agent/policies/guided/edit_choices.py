"""The lines of a file that an edit's `old` is held to."""

import re
from collections import Counter

from hearth_agent.workspace.text_files import lines_of
from hearth_common.search.keywords import terms_of

MAX_CHARACTERS = 100_000
MAX_CHOICES = 100
MIN_SCORE_RATIO = 0.75
MAX_LINE_CHARACTERS = 200

# A request names the function, and means a line inside it.
_DEFINITION = re.compile(r"\s*(def|class|function) .*[:{]\s*$")


def select_candidate_lines(text: str, request: str) -> list[str]:
    """Return the unique lines of `text` that share the most and rarest terms with `request`."""
    lines = lines_of(text) if len(text) <= MAX_CHARACTERS else []
    line_counts, request_terms = Counter(map(str.strip, lines)), set(terms_of(request))
    shared_terms = {
        line: request_terms.intersection(terms_of(line))
        for line in lines
        if line_counts[line.strip()] == 1
        and re.search(r"\w", line)
        and len(line) < MAX_LINE_CHARACTERS
        and not _DEFINITION.match(line)
    }
    frequencies = Counter(term for terms in shared_terms.values() for term in terms)
    scores = {line: sum(1 / frequencies[term] for term in terms) for line, terms in shared_terms.items()}
    min_score = max(scores.values(), default=0) * MIN_SCORE_RATIO
    candidates = [line for line, score in scores.items() if score >= min_score]
    return candidates if len(candidates) <= MAX_CHOICES else []
