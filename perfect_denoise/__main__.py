"""Starts the command."""

import gc
import os
import signal
import sys


def main() -> None:
    # Unfinished outputs have no name yet, so there is nothing to clean up, and dying by the signal
    # lets a shell loop stop too.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    # Nothing here uses BLAS, whose idle threads spin on the cores that we need.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    # Imports make no garbage, and looking for it is a good part of their time.
    gc.disable()
    from ._machine import share_one_heap
    from .cli import run

    share_one_heap()
    gc.freeze()
    gc.enable()
    sys.exit(run())


if __name__ == "__main__":
    main()
