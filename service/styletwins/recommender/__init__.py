"""Training, profiles and ranking: the product without I/O."""
