"""The routes under `/v1/agent`."""
