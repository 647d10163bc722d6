"""For models that pick an action reliably only under a JSON schema."""
