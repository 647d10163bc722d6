"""Obsidian's Markdown. Nothing here touches a file, and every offset indexes the note's own text."""
