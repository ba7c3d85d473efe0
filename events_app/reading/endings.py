"""How a reply in prose ends its turn."""
