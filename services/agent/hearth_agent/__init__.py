"""Sessions as append-only logs, the tool loop, the context block and reading ahead."""
