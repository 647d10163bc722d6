"""OpenAI's chat API, for clients that keep their own history and send it whole each time."""
