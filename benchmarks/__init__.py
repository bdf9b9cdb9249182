"""Measurements of StyleTwins beside its peers."""
