"""The HTTP routes, under `/v1/kb`."""
