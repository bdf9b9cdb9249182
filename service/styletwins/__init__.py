"""A self-hosted online recommender for shops."""
