"""Who may call: holders of an API key, and browsers with a token for one user."""

import hmac
from collections.abc import Sequence
from typing import NamedTuple

from itsdangerous import BadData, URLSafeSerializer

from styletwins.domain.errors import UnauthorizedError
from styletwins.domain.times import now_ms
from styletwins.engine.keys import Keyring, ensure_keyring
from styletwins.engine.shop import Shop
from styletwins.engine.user_changes import read_user
from styletwins.store.keys import digest_of

_TOKEN_PREFIX = "stt."
_HOW = "send the API key or a token as 'Authorization: Bearer ...'"


class Token(NamedTuple):
    user: str
    checked_ms: int  # just before the user was found not to be erased
    is_merged: bool


class _Secrets(NamedTuple):
    keyring: Keyring
    text: str
    keys: list[bytes]
    signer: URLSafeSerializer


class Access:
    def __init__(self, shop: Shop, configured_keys: Sequence[str]) -> None:
        self._shop = shop
        self._configured = list(configured_keys)
        self._configured_bytes = [key.encode() for key in configured_keys]
        self._secrets: _Secrets | None = None

    def check(self, authorization: str) -> Token | None:
        """Return None for a key, and for a token what it stands for."""
        scheme, _, credential = authorization.partition(" ")
        credential = credential.strip()
        if scheme.lower() != "bearer" or not credential:
            raise UnauthorizedError(_HOW)
        if self._is_key(credential):
            return None
        if credential.startswith(_TOKEN_PREFIX):
            return self._open(credential.removeprefix(_TOKEN_PREFIX))
        if not self._configured:
            # Another process may have added this key a moment ago.
            self._shop.read(())
            if self._is_key(credential):
                return None
        raise UnauthorizedError(f"this is not a valid key; {_HOW}")

    def issue(self, user: str, ttl_seconds: int) -> tuple[str, int]:
        """Return a token and the millisecond at which it expires."""
        self._shop.read(())
        issued = now_ms()
        expires = issued + ttl_seconds * 1000
        return _TOKEN_PREFIX + self.secrets().signer.dumps([user, issued, expires]), expires

    def secrets(self) -> _Secrets:
        """As of the mirror's head. Tokens are signed with a key, and so end when it is retired."""
        head, known = self._shop.mirror.head, self._secrets
        if known and (head is None or head.keys == known.text):
            return known
        if head and head.keys:
            keyring = Keyring.parse(head.keys)
        else:
            keyring = ensure_keyring(self._shop.store, known.keyring if known else None)
        keys = self._configured or keyring.keys
        signer = URLSafeSerializer(
            [keyring.secret + key for key in reversed(keys)],
            salt="token",
            signer_kwargs={"digest_method": "sha256", "key_derivation": "hmac"},
        )
        self._secrets = _Secrets(keyring, str(keyring), [key.encode() for key in keys], signer)
        return self._secrets

    def _is_key(self, credential: str) -> bool:
        shown = credential.encode(errors="replace")
        keys = self._configured_bytes or self.secrets().keys
        return any(hmac.compare_digest(shown, key) for key in keys)

    def _open(self, signed: str) -> Token:
        now = now_ms()
        try:
            user, issued, expires = self._load(signed)
        except BadData:
            raise UnauthorizedError("this is not a valid token") from None
        if expires <= now:
            raise UnauthorizedError("this token has expired; ask for a new one")
        state = read_user(self._shop.store, digest_of(user))
        if state.erased_ms >= issued:
            raise UnauthorizedError("this token has ended; ask for a new one")
        return Token(user, now, bool(state.merged_into))

    def _load(self, signed: str) -> tuple[str, int, int]:
        try:
            return self.secrets().signer.loads(signed)
        except BadData:
            self._shop.read(())
            return self.secrets().signer.loads(signed)
