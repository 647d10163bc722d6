"""Understanding, confining and running shell commands."""
