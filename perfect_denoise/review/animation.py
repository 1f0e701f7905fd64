"""An animation of the top and bottom chains closing in on one draw."""

import math
from collections.abc import Iterator, Sequence
from typing import IO

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ..core.arrays import Bits, Bytes, count_true
from ..sampling.recorder import BOTTOM_BLACK, TOP_BLACK, UNDECIDED, Cycle, Recorder
from .maps import REMOVED

WHITE, BLACK, GREY, RED = range(4)
PALETTE = [255, 255, 255, 0, 0, 0, 190, 190, 190, *REMOVED]
TITLES = ("observed", "top chain", "bottom chain", "undecided")
GAP, HEADING, CURVE = 8, 40, 56
SMALLEST_PANEL, NARROWEST_COLUMN = 160, 120
MOST_FRAMES = 120
FRAME_MS, PAUSE_MS, LAST_PAUSE_MS = 140, 900, 2500


class Animation:
    def __init__(self, recorder: Recorder, observed: Bits | None) -> None:
        self.cycles, self._stride = recorder.cycles, recorder.stride
        shape = self.cycles[0].frames.shape[1:]
        self._zoom = math.ceil(SMALLEST_PANEL / max(shape))
        self._height = shape[0] * self._zoom
        self._column = max(shape[1] * self._zoom, NARROWEST_COLUMN) + GAP
        self._observed = (
            np.full(shape, GREY, np.uint8)
            if observed is None
            else observed[:: recorder.stride, :: recorder.stride].astype(np.uint8)
        )
        self._font = ImageFont.load_default_imagefont()  # a bitmap font stays crisp without greys

    def write(self, file: IO[bytes], cycles: Sequence[Cycle], comment: str) -> None:
        step = math.ceil(sum(len(cycle.times) for cycle in cycles) / MOST_FRAMES)
        frames, durations = zip(*(f for c in cycles for f in self._frames(c, step)), strict=True)
        options = {"duration": list(durations), "loop": 0, "comment": comment}
        frames[0].save(file, "GIF", save_all=True, append_images=frames[1:], **options)

    def _frames(self, cycle: Cycle, step: int) -> Iterator[tuple[Image.Image, int]]:
        undecided = [count_true(frame & UNDECIDED) for frame in cycle.frames]
        last, coalesces = len(cycle.times) - 1, cycle is self.cycles[-1]
        for i in [*range(0, last, step), last]:
            size = GAP + 4 * self._column, HEADING + self._height + CURVE + 2 * GAP
            image = Image.new("P", size, WHITE)
            image.putpalette(PALETTE)
            draw = ImageDraw.Draw(image)
            about = "about " if self._stride > 1 else ""
            state = f"{about}{undecided[i] * self._stride**2:,} undecided"
            if i == last:
                state = "coalesced: an exact draw" if coalesces else f"{state}, so T doubles"
            heading = f"T = {cycle.times[0]}    time {-cycle.times[i]}    {state}"
            draw.text((GAP, 4), heading, BLACK, self._font)
            self._draw_panels(image, draw, cycle.frames[i])
            self._draw_curve(draw, cycle, undecided[: i + 1], size)
            yield image, FRAME_MS if i < last else LAST_PAUSE_MS if coalesces else PAUSE_MS

    def _draw_panels(self, image: Image.Image, draw: ImageDraw.ImageDraw, frame: Bytes) -> None:
        top, bottom = frame & TOP_BLACK > 0, frame & BOTTOM_BLACK > 0
        doubt = np.where(frame & UNDECIDED, RED, GREY * top)
        for column, panel in enumerate((self._observed, top, bottom, doubt)):
            left = GAP + column * self._column
            pixels = panel.astype(np.uint8).repeat(self._zoom, 0).repeat(self._zoom, 1)
            draw.text((left, 22), TITLES[column], BLACK, self._font)
            draw.rectangle(
                (left - 1, HEADING - 1, left + pixels.shape[1], HEADING + self._height), None, GREY
            )
            image.paste(Image.frombytes("P", pixels.shape[::-1], pixels.tobytes()), (left, HEADING))

    def _draw_curve(
        self, draw: ImageDraw.ImageDraw, cycle: Cycle, counts: list[int], size: tuple[int, int]
    ) -> None:
        right, floor = size[0] - GAP, size[1] - GAP
        draw.line([(GAP, floor - CURVE), (GAP, floor), (right, floor)], GREY)
        draw.text((right - 150, floor - CURVE), "undecided, log scale", RED, self._font)
        scale = CURVE / math.log1p(cycle.frames[0].size)
        points = [
            (right - (right - GAP) * left / cycle.times[0], floor - scale * math.log1p(count))
            for left, count in zip(cycle.times.tolist(), counts, strict=False)
        ]
        draw.line(points, RED, 2)
