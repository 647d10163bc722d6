"""The lifecycle of a turn, and the choice of its handler and policy."""
