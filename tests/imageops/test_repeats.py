"""Repeated shapes, against scipy's morphology."""

import numpy as np
from scipy import ndimage

from perfect_denoise.imageops.components import Components
from perfect_denoise.imageops.repeats import Shapes, covered_by, repeated

ELL = np.ones((5, 4), bool)
ELL[:3, 2:] = False


def shapes_in(ink, marked):
    return Shapes.of(Components(ink.view(np.uint8)), np.array(marked, bool))


def test_a_shape_needs_enough_marked_copies_across_the_tiles():
    ells, blocks = (np.tile(np.pad(shape, 2), 3) for shape in (ELL, np.ones((3, 4), bool)))
    found = [shapes_in(ells, [1, 1, 0]), shapes_in(ells, [0, 1, 1]), shapes_in(blocks, [1, 1, 1])]
    (bitmap,) = repeated(found, 4, 0.5)
    assert (bitmap == np.pad(ELL, [(0, 11), (0, 12)])).all()
    assert not repeated(found, 4, 0.7)
    assert not repeated([shapes_in(np.zeros((4, 4), bool), [])], 1, 0)


def test_what_a_shape_covers_is_the_opening_by_it():
    ink = np.pad(np.random.default_rng(0).random((60, 70)) < 0.75, 16)
    covered = covered_by([ELL], ink.view(np.uint8), np.flatnonzero(ink))
    assert covered.any()
    assert (covered == ELL.sum() * ndimage.binary_opening(ink, ELL)).all()
