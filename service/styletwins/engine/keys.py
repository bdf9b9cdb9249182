"""Generated API keys and the secret behind tokens, which all processes share through the store."""

import secrets
from collections.abc import Callable
from typing import NamedTuple

from styletwins.engine.retrying import attempts
from styletwins.store.head import read_head, swap_field
from styletwins.store.store import Store


class Keyring(NamedTuple):
    secret: str
    keys: list[str]  # newest first

    @classmethod
    def parse(cls, text: str) -> "Keyring":
        secret, *keys = text.split()
        return cls(secret, keys)

    def __str__(self) -> str:
        return " ".join([self.secret, *self.keys])


def ensure_keyring(store: Store, remembered: Keyring | None = None) -> Keyring:
    """A flushed store gets the `remembered` keyring back, so that clients keep working."""
    return _update(store, lambda keys: keys, remembered)[1]


def stored_keys(store: Store) -> list[str]:
    return ensure_keyring(store).keys


def rotate_key(store: Store) -> str:
    """Add a key. The earlier ones work until they are retired."""
    key = _new_key()
    _update(store, lambda keys: keys if key in keys else [key, *keys])
    return key


def retire_old_keys(store: Store) -> int:
    before, after = _update(store, lambda keys: keys[:1])
    return len(before.keys) - len(after.keys)


def _new_key() -> str:
    return "st_" + secrets.token_hex(24)


def _update(
    store: Store, change: Callable[[list[str]], list[str]], initial: Keyring | None = None
) -> tuple[Keyring, Keyring]:
    initial = initial or Keyring(secrets.token_hex(32), [_new_key()])
    for _ in attempts():
        text = read_head(store).keys
        before = Keyring.parse(text) if text else initial
        after = before._replace(keys=change(before.keys))
        if str(after) == text or swap_field(store, "keys", text, str(after)):
            break
    return before, after
