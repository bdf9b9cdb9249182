"""Repeating a compare-and-set until it wins."""

import random
import time
from collections.abc import Iterator

from styletwins.domain.errors import UnavailableError

_MOST_ATTEMPTS = 200


def attempts() -> Iterator[int]:
    """Yield until the caller returns, pausing at random so that rivals fall out of step."""
    for attempt in range(_MOST_ATTEMPTS):
        yield attempt
        time.sleep(random.uniform(0, min(0.001 * attempt, 0.02)))
    raise UnavailableError("too many writes at once to the same record; resend this one")
