"""The items in memory: names, filters, text search and content similarity."""
