"""The only caller of Ollama: roles, priority, reading ahead, embeddings and downloads."""
