"""Memory as files: Hearth's own export, and those of ChatGPT and Claude."""
