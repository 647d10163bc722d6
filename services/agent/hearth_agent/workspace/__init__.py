"""The files that a session works on: what may be reached, how it is changed, and how that is undone."""
