"""Connected components, against scipy's."""

import numpy as np
import pytest
from scipy import ndimage

from perfect_denoise.imageops.components import Components


@pytest.mark.parametrize("density", [0, 0.1, 0.45, 1])
def test_numbers_areas_and_boxes(density):
    ink = np.random.default_rng(0).random((70, 93)) < density
    components, (labels, _) = Components(ink.view(np.uint8)), ndimage.label(ink, np.ones((3, 3)))
    assert (components.numbers + 1 == labels[ink]).all()
    assert (components.area == np.bincount(labels.ravel())[1:]).all()
    boxes = [
        (rows.stop - rows.start, across.stop - across.start)
        for rows, across in ndimage.find_objects(labels)
    ]
    assert list(zip(components.height, components.width, strict=True)) == boxes
