"""The generated fashion shop."""
