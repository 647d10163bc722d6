"""Classifies Ollama's chat errors by their text, since they carry no error code."""

import re

from hearth_modelmgr.ollama import OllamaError

_CONTEXT_OVERFLOW = re.compile(
    r"exceeds the (available )?context|exceed_context_size"  # Ollama 0.24's runners, and llama-server
    r"|longer than the context length"  # Ollama's check before llama-server, with `shift: false`
    r"|exceeds the model's maximum context length"  # MLX
)
_MALFORMED_CALL = re.compile(
    r"expected 'call:' prefix|expected '\{' in tool call|repair failed to produce valid JSON"  # gemma4
    r"|XML syntax error|expected element type|^EOF$"  # Qwen's XML parsers
    r"|^failed to parse JSON|^empty function name|^invalid character|^unexpected end of JSON"  # its JSON ones
    r"|(pars(e|ing)|malformed|invalid|incomplete|unterminated)( \S+)? tool.call|tool.call pars",
    re.IGNORECASE,
)


def is_context_overflow(error: OllamaError) -> bool:
    return bool(_CONTEXT_OVERFLOW.search(error.reason))


def is_generation_failure(error: OllamaError) -> bool:
    """Whether Ollama accepted the request and then failed: an error line in a stream, or a 5xx status."""
    return error.http_status == 200 or error.http_status >= 500


def is_malformed_call(error: OllamaError) -> bool:
    """Whether Ollama's parser rejected a tool call that the model generated."""
    return is_generation_failure(error) and bool(_MALFORMED_CALL.search(error.reason))
