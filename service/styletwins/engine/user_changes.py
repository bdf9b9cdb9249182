"""Reading a user behind any merges, and changing users without locks."""

from collections.abc import Callable, Sequence

from styletwins.domain.errors import UnavailableError
from styletwins.engine.retrying import attempts
from styletwins.store.store import Store
from styletwins.store.user_state import Change, UserState
from styletwins.store.users import read_users, write_users

_LONGEST_CHAIN = 32


def read_user(store: Store, digest: bytes) -> UserState:
    return read_users(store, [digest])[0]


def follow_merges(store: Store, state: UserState) -> UserState:
    """The user whom this one has become."""
    for _ in range(_LONGEST_CHAIN):
        if not state.merged_into:
            return state
        state = read_user(store, state.merged_into)
    raise UnavailableError("a merge of this user is under way; try again")


def change_users(
    store: Store,
    states: Sequence[UserState],
    edit: Callable[[int, UserState], Change | None],
    importing: bool = False,
    deleting: bool = False,
) -> None:
    """Store `edit(position, state)` for each user, asking again where another write came first."""
    pending = dict(enumerate(states))
    for _ in attempts():
        changes = {
            position: change
            for position, state in pending.items()
            if (change := edit(position, state)) is not None
        }
        positions = list(changes)
        conflicts = write_users(store, list(changes.values()), importing, deleting)
        if not conflicts:
            return
        again = [positions[conflict] for conflict in conflicts]
        fresh = read_users(store, [states[position].digest for position in again])
        pending = dict(zip(again, fresh, strict=True))


def change_user(
    store: Store, digest: bytes, edit: Callable[[UserState], Change | None], deleting: bool = False
) -> None:
    states = read_users(store, [digest])
    change_users(store, states, lambda _, state: edit(state), deleting=deleting)


def unless_unchanged(store: Store, change: Change) -> Change | None:
    """Skip a write that repeats what is stored, unless it must still wait for replicas."""
    return change if store.wait_replicas or change.alters_state() else None
