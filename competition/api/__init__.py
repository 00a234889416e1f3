"""The HTTP API under /api/v1. Thin: parse, call a service, describe the result."""
