"""Time to first text beside bare Ollama, and what Hearth itself costs."""
