"""Settings, the local Redis, gunicorn and supervision."""
