"""The terminal client: `hearth` without a command."""
