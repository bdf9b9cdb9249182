"""A user's hash, and a change to it."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np
import orjson
from numpy.typing import NDArray

from styletwins.domain.records import User
from styletwins.store.packing import EVENT_SIZE

# The hash's field names, in the order of UserState.
FIELDS = ("v", "d", "h", "t", "p", "m", "s", "e")
_LONGEST_TAIL = 64 * EVENT_SIZE


class UserState(NamedTuple):
    digest: bytes
    version: bytes | None  # random token, changed by every write
    document: bytes | None  # JSON of the User; None for one who does not exist
    body: bytes | None  # the packed history is body + tail
    tail: bytes | None
    vector: bytes | None  # a generation's token, then the profile solved for it
    merged_into: bytes | None  # a digest
    merged_at: bytes | None
    erased_at: bytes | None

    @property
    def packed(self) -> bytes:
        body = self.body or b""
        return body + self.tail if self.tail else body

    @property
    def n_events(self) -> int:
        return (len(self.body or b"") + len(self.tail or b"")) // EVENT_SIZE

    @property
    def user(self) -> User | None:
        return orjson.loads(self.document) if self.document else None

    @property
    def erased_ms(self) -> int:
        """When the user was last erased; -1 if never."""
        return int(self.erased_at or -1)

    def profile_for(self, generation: bytes) -> NDArray[np.float32] | None:
        if not (generation and self.vector and self.vector.startswith(generation)):
            return None
        return np.frombuffer(self.vector, "<f4", offset=len(generation)).copy()


def encode_profile(generation: bytes, profile: NDArray[np.float32] | None) -> bytes:
    if profile is None or not generation:
        return b""
    return generation + profile.astype("<f4", copy=False).tobytes()


@dataclass(slots=True)
class Change:
    """Applied only if the user is still as in `state`. An empty value removes its field.

    The stored profile is dropped unless a new one is set, so it always fits the history.
    """

    state: UserState
    fields: dict[str, bytes] = field(default_factory=lambda: {"p": b""})
    added_events: int = 0
    touches: bytes = b""
    # `leaving`: no longer a user, with a merge to finish. `gone`: no longer a user.
    standing: Literal["user", "leaving", "gone"] = "user"
    keeps_key: bool = True

    def alters_state(self) -> bool:
        if self.added_events:
            return True
        stored = dict(zip(FIELDS, self.state[1:], strict=True))
        return any(
            value != (stored[name] or b"") for name, value in self.fields.items() if name != "p"
        )

    def set_user(self, user: User) -> None:
        self.fields["d"] = orjson.dumps(user)

    def set_profile(self, encoded: bytes) -> None:
        self.fields["p"] = encoded

    def set_history(self, packed: bytes) -> None:
        """Newer events go to the short tail, so that a long history is seldom rewritten."""
        body = self.state.body or b""
        if body and len(packed) - len(body) <= _LONGEST_TAIL and packed.startswith(body):
            self.fields["t"] = packed[len(body) :]
        else:
            self.fields["h"], self.fields["t"] = packed, b""
        self.added_events = len(packed) // EVENT_SIZE - self.state.n_events

    def set_merge(self, into: bytes, at: int | None) -> None:
        self.fields["m"], self.fields["s"] = into, b"" if at is None else b"%d" % at

    def set_erased(self, at: int) -> None:
        self.fields["e"] = b"%d" % at

    def clear(self) -> None:
        self.set_history(b"")
        self.fields["d"] = b""
        self.standing = "gone"
