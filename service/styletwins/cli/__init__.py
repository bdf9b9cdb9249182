"""The styletwins command."""
