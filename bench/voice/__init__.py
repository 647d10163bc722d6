"""Voice: how soon it answers, how well it hears, and when it wakes."""
