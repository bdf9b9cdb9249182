"""Runs a module as `python -m` does, and sends it SIGTERM when standard input closes.

The supervisor holds the other end of that pipe, so its children stop even after its kill -9.
"""

import os
import runpy
import signal
import sys
import threading


def _stop_at_end_of_input() -> None:
    os.read(sys.stdin.fileno(), 1)
    os.kill(os.getpid(), signal.SIGTERM)


if __name__ == "__main__":
    threading.Thread(target=_stop_at_end_of_input, daemon=True).start()
    del sys.argv[0]
    runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
