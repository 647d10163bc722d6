"""The model call, tool call cycle."""
