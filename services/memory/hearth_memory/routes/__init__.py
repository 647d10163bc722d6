"""HTTP for the memory service."""
