"""Accuracy beside outside peers, on the splits of `styletwins evaluate`."""
