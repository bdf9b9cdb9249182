"""The size of the maths libraries' thread pools."""

import os


def limit_blas_threads() -> None:
    """Call before numpy is imported. With a pool in every process, the cores are oversubscribed."""
    for name in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
        os.environ.setdefault(name, "1")
