"""Hybrid search: SQLite FTS5 for keywords, Qdrant for vectors."""
