"""`make bench`: prints the tables of docs/benchmarks.md. Name sections to run only those."""

import os
import platform
import sys
import tempfile

import coupling
import graphs
import masks
import paths
import quality
import review
import scale
import scans
import speed

from perfect_denoise.core.control import usable_cores, usable_kernels

SECTIONS = {
    section.__name__: section
    for section in (quality, scans, masks, review, speed, scale, coupling, graphs, paths)
}


def main() -> None:
    print(f"{platform.machine()}, {usable_cores()} cores, {usable_kernels()[-1]} kernel")
    for name in sys.argv[1:] or SECTIONS:
        with tempfile.TemporaryDirectory() as scratch:
            os.chdir(scratch)
            SECTIONS[name].main()


if __name__ == "__main__":
    main()
