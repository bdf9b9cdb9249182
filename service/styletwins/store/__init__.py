"""Redis key names, encodings and scripts."""
