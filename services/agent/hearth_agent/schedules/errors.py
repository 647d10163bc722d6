"""Errors of the time grammar. The `code` tells the caller how to recover."""

from hearth_common.errors import InvalidError


class QuestionError(InvalidError):
    """The phrase has several plausible meanings. The message is a question for the owner."""

    code = "ambiguous"


class UnknownTimeError(InvalidError):
    """The phrase is outside the grammar. The same time may still be given as ISO 8601 or cron."""

    code = "unknown_time"
