"""Recall, corrections and scale of memory."""
