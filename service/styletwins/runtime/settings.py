"""Settings, read from STYLETWINS_* environment variables."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Settings:
    data: Path
    redis_url: str | None = None
    prefix: str = "styletwins"
    api_keys: tuple[str, ...] = ()
    cors_origins: tuple[str, ...] = ()
    wait_replicas: int = 0
    allow_eviction: bool = False
    train_every_seconds: float = 3600
    retention_days: float | None = None
    log_level: str = "INFO"
    access_log: bool = False
