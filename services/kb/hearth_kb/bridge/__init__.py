"""CLAUDE.md and AGENTS.md for coding agents, from a project's notes."""
