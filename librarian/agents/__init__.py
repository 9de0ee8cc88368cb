"""What agents call: the MCP server and the hooks, and the set-up that wires them in."""
