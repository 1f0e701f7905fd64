"""Settings for the whole process, which the command may make and the library may not."""

import logging
import os
import signal
import sys
import warnings

from ..core._machine import share_one_heap


def set_up() -> None:
    # Unfinished outputs have no name yet, so there is nothing to clean up, and dying by the signal
    # lets a shell loop stop too.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    if sys.stderr is None:
        # Otherwise a file would get descriptor 2, and with it whatever a C library prints.
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
        os.set_inheritable(2, True)
        sys.stderr = os.fdopen(2, "w")
    # Each failure is told in one line, and success is silent. Child processes are told too.
    warnings.simplefilter("ignore")
    os.environ["PYTHONWARNINGS"] = "ignore"
    logging.disable()
    # Nothing here uses BLAS, whose idle threads spin on the cores that we need.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    share_one_heap()
