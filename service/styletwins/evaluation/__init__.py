"""Protocols, metrics and the classic methods to compare with."""
