"""From a question to the messages that answer it. No language model takes part."""
