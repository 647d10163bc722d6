"""Spoken conversation over a WebSocket. Imported at the first connection, because it needs numpy."""
