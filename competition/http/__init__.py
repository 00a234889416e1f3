"""Moving files over HTTP, for pages and the API alike."""
