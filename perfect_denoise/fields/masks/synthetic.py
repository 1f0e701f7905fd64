"""Maps like a given one whose truth is known: a guess at its mask, under its own noise."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...core.arrays import Bits, Floats
from ...core.seeds import Randomness, Stream, derive_seed
from ...imageops.windows import box_sum, without_margin

# Noise hardly ever takes a pixel this many deviations from its colour's usual tone.
BEYOND_NOISE = 6


@dataclass(frozen=True)
class SyntheticMaps:
    """A tone is 0 for even odds. Only the `seen` pixels count, and `loudness` scales the noise."""

    tones: Floats
    seen: Bits
    guess: Bits
    loudness: float
    key: int

    def with_guess(self, guess: Bits) -> "SyntheticMaps":
        """What stands out is kept, or a small object that was once missed would become noise."""
        guess = np.where(self.stands_out(self.tones), self.tones > 0, guess)
        return replace(self, guess=guess, key=derive_seed(self.key, Stream.SYNTHETIC))

    def stands_out(self, tones: Floats) -> Bits:
        """Whether noise could not have brought each tone from the other colour."""
        reach, (low, high) = BEYOND_NOISE * self.loudness * self._deviation, self._levels
        return (tones > max(low + reach, high / 2)) | (tones < min(high - reach, low / 2))

    def made_up(self, copy: int) -> Floats:
        """Noise that crossed over is in the guess, and no longer in what is left. So every other
        copy has it upside down, where the far tail stands in for the near one."""
        shifts = Randomness(self.key, Stream.SYNTHETIC, copy).words(2) % self.tones.shape
        noise = np.roll(self._noise[::-1], shifts.tolist(), (0, 1))
        made = self._signal + np.float32(self.loudness * (-1) ** copy) * noise
        return made.clip(self.tones.min(), self.tones.max())

    @property
    def skew(self) -> float:
        inward = np.where(self.guess, self._noise, -self._noise)[self.seen].astype(np.float64)
        return abs(_mean(inward * inward * inward)) / (self._deviation**3 + 1e-9)

    @cached_property
    def _levels(self) -> tuple[float, float]:
        """Of the ground, and of the objects."""
        ground, objects = (self.tones[self.seen & (self.guess == side)] for side in (False, True))
        return _mean(ground), _mean(objects)

    @cached_property
    def _signal(self) -> Floats:
        """The guess, sharp or blurred or some of each, as fits the tones best."""
        sharp = self.guess.astype(np.float32)
        soft = without_margin(box_sum(box_sum(np.pad(sharp, 2, "symmetric"), 3), 3), 2) / 81
        a, b, y = (
            plane[self.seen] - _mean(plane[self.seen]) for plane in (sharp, soft, self.tones)
        )
        aa, ab, bb, ay, by = (_mean(p * q) for p, q in ((a, a), (a, b), (b, b), (a, y), (b, y)))
        determinant = aa * bb - ab * ab + 1e-12
        of_sharp, of_soft = (bb * ay - ab * by) / determinant, (aa * by - ab * ay) / determinant
        if of_soft <= 0:
            of_sharp, of_soft = ay / (aa + 1e-12), 0
        elif of_sharp < 0:
            of_sharp, of_soft = 0, of_sharp + of_soft
        shape = np.float32(of_sharp) * sharp + np.float32(of_soft) * soft
        return shape + np.float32(_mean((self.tones - shape)[self.seen]))

    @cached_property
    def _noise(self) -> Floats:
        noise = self.tones - self._signal
        if self.seen.any():
            noise[~self.seen] = np.resize(noise[self.seen], np.count_nonzero(~self.seen))
        return noise

    @cached_property
    def _deviation(self) -> float:
        return float(np.sqrt(_mean(np.square(self._noise))))


def _mean(values: NDArray[Any]) -> float:
    return float(values.sum(dtype=np.float64)) / max(values.size, 1)
