"""Which resolutions to believe. A camera cannot know one, and writes a default."""

from ..core.page import Dpi
from .page import Metadata

SCREEN_DPIS = (72, 72), (96, 96)
CAMERA_DPIS = None, *SCREEN_DPIS, (180, 180)
# In inches: the long sides of legal paper and of A4.
LONGEST_PAPER, USUAL_PAPER = 14, 297 / 25.4


def is_photograph(shape: tuple[int, ...], dpi: Dpi | None, metadata: Metadata) -> bool:
    """Whether a grey or colour picture's resolution says nothing about the size of the paper."""
    if metadata.is_from_camera:
        return dpi in CAMERA_DPIS
    if not dpi or not metadata.may_be_photograph:
        return False
    return dpi in SCREEN_DPIS and max(shape) / dpi[0] > LONGEST_PAPER


def dpi_to_fit_paper(shape: tuple[int, ...]) -> Dpi:
    return (max(shape) / USUAL_PAPER,) * 2
