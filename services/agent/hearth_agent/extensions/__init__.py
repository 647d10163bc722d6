"""What the owner adds: AGENTS.md, skills and MCP servers."""
