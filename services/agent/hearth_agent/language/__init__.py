"""Patterns over natural language. None of them chooses or hides a tool."""
