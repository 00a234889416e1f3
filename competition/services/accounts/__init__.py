"""People's accounts: roles, addresses, passwords, tokens and rate limits."""
