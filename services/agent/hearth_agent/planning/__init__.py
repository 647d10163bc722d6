"""Requests of several steps: an architect writes tasks, and specialists carry them out."""
