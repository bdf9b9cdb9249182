"""Use cases that join the recommender and the store."""
