"""One module per tool family."""
