"""Builds the extensions. Everything else is in pyproject.toml."""

import sysconfig
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

PACKAGE = Path("perfect_denoise")
# Free-threaded CPython has no stable ABI.
STABLE_ABI = not sysconfig.get_config_var("Py_GIL_DISABLED")
# Fused multiply-adds round differently, and results must not depend on the kernel.
C_FLAGS = ["-O3", "-g0", "-std=gnu11", "-ffp-contract=off", "-fvisibility=hidden", "-pthread"]
# These let loops with square roots and comparisons be vectorised. They change no result.
C_FLAGS += ["-fno-math-errno", "-fno-trapping-math"]


def extension(module: str, *c_files: str) -> Extension:
    source = PACKAGE / f"{module}.pyx"
    folders = [PACKAGE / "core" / "csrc", source.parent / "csrc"]
    return Extension(
        ".".join(source.with_suffix("").parts),
        [str(source), *(str(source.parent / "csrc" / f"{name}.c") for name in c_files)],
        include_dirs=[str(folder) for folder in folders],
        depends=sorted(str(header) for folder in folders for header in folder.glob("*.h")),
        define_macros=[("Py_LIMITED_API", "0x030B0000")] if STABLE_ABI else [],
        py_limited_api=STABLE_ABI,
        extra_compile_args=C_FLAGS,
        extra_link_args=["-pthread", "-Wl,-x"],
        libraries=["m"],
    )


def shared_runtime() -> Extension:
    """Cython writes its typed memoryviews here once, and not into every extension."""
    runtime = extension("core/_cython")
    runtime.sources = [str(PACKAGE / "core" / "_cython.c")]
    return runtime


setup(
    ext_modules=cythonize(
        [
            shared_runtime(),
            extension("core/_machine"),
            extension("core/_pixels"),
            extension("sampling/_coupling"),
            extension(
                "sampling/_heat_bath", "chains", "lattice", "marginals", "region", "strips", "sweep"
            ),
            extension("sampling/_cluster", "clusters"),
            extension("sampling/_forward"),
            extension("sampling/_graph", "graph"),
            extension("sampling/_volume"),
            extension("fields/masks/_votes"),
            extension("imageops/_components"),
            extension("networks/_perceptron", "perceptron"),
            extension("networks/_cells"),
            extension("networks/_layer", "layer"),
            extension("formats/pdf/_generic_region"),
            extension("networks/_features", "tones"),
            extension("imageops/_warp"),
            extension("geometry/_directions"),
            extension("geometry/_least_squares"),
            extension("geometry/_skew"),
            extension("render/_decision"),
            extension("render/_colour"),
        ],
        build_dir="build/cython",
        shared_utility_qualified_name=shared_runtime().name,
        compiler_directives={
            "language_level": 3,
            "boundscheck": False,
            "wraparound": False,
            "cdivision": True,
            "auto_pickle": False,
            "freethreading_compatible": True,
        },
    ),
    options={"bdist_wheel": {"py_limited_api": "cp311"}} if STABLE_ABI else {},
)
