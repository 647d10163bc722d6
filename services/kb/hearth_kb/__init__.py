"""The vault: Markdown notes, indexed and read by section."""
