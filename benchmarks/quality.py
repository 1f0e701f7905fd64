"""Wrong pixels beside rivals that are tuned against the truth, on pictures drawn here."""

import shutil
import subprocess
from collections.abc import Iterator, Sequence

import drawings
import numpy as np
import rivals
import scenes
import segno
from drawings import Bits
from maps import probability_maps
from measure import save, table, timed
from scipy import ndimage

from perfect_denoise import corrupt, denoise, fit

Row = Sequence[object]


def wrong(result: Bits, truth: Bits) -> int:
    return int(np.count_nonzero(result != truth))


def contest(seen: np.ndarray, truth: Bits, field: rivals.Rivals) -> tuple[Row, Bits, Bits]:
    """The row of errors and seconds, our result and the best rival's."""
    ours, seconds = timed(denoise, seen)
    best = []
    for settings in field.values():
        tries = (timed(rival, seen) for rival in settings)
        best.append(min(tries, key=lambda attempt: wrong(attempt[0], truth)))
    cells = [f"{wrong(image, truth):,} ({s:.2f} s)" for image, s in [(ours.image, seconds), *best]]
    winner = min((image for image, _ in best), key=lambda image: wrong(image, truth))
    return [*cells, wrong(ours.image, truth) / wrong(winner, truth)], ours.image, winner


def flips(pictures: dict[str, Bits]) -> Iterator[Row]:
    for name, truth in pictures.items():
        for rate in (0.02, 0.1, 0.2):
            seen = corrupt(truth, flip_rate=rate, seed=1).image
            yield f"{name}, {rate:.0%}", *contest(seen, truth, rivals.for_flips(rate))[0]


def dots_kept(truth: Bits, result: Bits) -> str:
    components, _ = ndimage.label(truth, np.ones((3, 3)))
    dots = np.flatnonzero(np.bincount(components.ravel()) <= 50)
    return f"{np.mean(ndimage.mean(result, components, dots) > 0.5):.1%}"


def specks(pictures: dict[str, Bits]) -> Iterator[Row]:
    for name, truth in pictures.items():
        for cover in (0.002, 0.02, 0.06):
            seen = corrupt(truth, noise="specks", cover=cover, seed=1).image
            row, *results = contest(seen, truth, rivals.FOR_SPECKS)
            calibration = denoise(seen).statistics.expected_errors / wrong(results[0], truth)
            dots = (dots_kept(truth, result) for result in results)
            yield f"{name}, {cover:.1%}", *row, *dots, calibration


def what_the_sampler_adds(text: Bits, mask: Bits) -> Iterator[Row]:
    """The same field, cut at even odds and then sampled. Neither weighs the cost of a loss."""
    chances = probability_maps(mask, seed=1)["both"]
    cases = {
        "text with 10% flips": (corrupt(text, seed=1).image, text, {}),
        "text with 2% specks": (corrupt(text, noise="specks", cover=0.02, seed=1).image, text, {}),
        "a grey scan": (drawings.grey_scan(text), text, {}),
        "text with Gaussian noise": (corrupt(text, noise="gaussian", seed=1).image, text, {}),
        "a mask with 10% flips": (1 - corrupt(mask, seed=1).image.view(np.uint8), mask, {}),
        "a noisy probability map": (chances, mask, {"model": "probability"}),
        "10% flips, `--model ising`": (corrupt(text, seed=1).image, text, {"model": "ising"}),
    }
    for name, (seen, truth, options) in cases.items():
        fitted = fit(seen, **options)
        cuts = fitted.observed, fitted.field > 0, denoise(fitted).probability > 0.5
        yield name, f"{fitted.beta:.2f}", *(wrong(cut, truth) for cut in cuts)


def grey_pages(text: Bits) -> Iterator[tuple[str, np.ndarray, Bits]]:
    yield "stained text", drawings.grey_scan(text), text
    yield "faded text with show-through", *scenes.faded(text)
    yield "blue highlighter", *scenes.banded((70, 160, 235), scenes.INK)
    rgb, letters = scenes.banded((235, 125, 50), (250, 250, 250))
    letters[scenes.BAND] ^= True
    yield "white on an orange band", rgb, letters


def grey(text: Bits) -> Iterator[Row]:
    for name, seen, truth in grey_pages(text):
        yield name, *contest(seen, truth, rivals.FOR_GREY)[0]


def gaussian(text: Bits, mask: Bits) -> Iterator[Row]:
    for name, truth, sigma in (("mask", mask, 1), ("text", text, 0.5), ("text", text, 1)):
        seen = corrupt(truth, noise="gaussian", sigma=sigma, seed=1).image
        yield f"{name}, sigma {sigma}", *contest(seen, truth, rivals.FOR_GAUSSIAN)[0]


def draws_needed(truth: Bits) -> Iterator[Row]:
    seen = corrupt(truth, seed=1).image
    for model in ("auto", "ising"):
        results = [denoise(seen, model=model, samples=n) for n in (1, 2, 4, 8, 32)]
        expected = round(results[1].statistics.expected_errors)
        yield model, *(wrong(result.image, truth) for result in results), expected


def qr_codes() -> Iterator[Row]:
    message = "Every chain lies between the top one and the bottom one."
    modules = np.array(list(segno.make_qr(message, error="m").matrix_iter(border=4)), bool)
    truth = modules.repeat(4, 0).repeat(4, 1)
    for name, clean in {
        "perfect-denoise": lambda seen: denoise(seen).image,
        "plain model": lambda seen: denoise(seen, model="ising").image,
        "3x3 median": lambda seen: rivals.median(seen, 3),
    }.items():
        decoded = 0
        for seed in range(50):
            file = save("qr.png", clean(corrupt(truth, flip_rate=0.15, seed=seed).image))
            scan = subprocess.run(["zbarimg", "-q", "--raw", file], capture_output=True, text=True)
            decoded += scan.stdout.strip() == message
        yield name, decoded


def main() -> None:
    text, mask = drawings.text(1500, 1300, margin=120, seed=1), drawings.mask(800, 600)
    pictures = {
        "text": text,
        "line art": drawings.line_art(1000, 800),
        "mask": mask,
        "halftone": drawings.halftone(800, 600),
    }
    ours = "perfect-denoise"
    table("Flips", ["Picture", ours, *rivals.for_flips(0), "Ratio"], flips(pictures))
    documents = {"text": text, "small marks": drawings.small_marks()}
    header = ["Page, cover", ours, *rivals.FOR_SPECKS, "Ratio", "Dots kept", "By the best rival"]
    table("Specks", [*header, "`expected_errors` over true"], specks(documents))
    header = ["Page", ours, *rivals.FOR_GREY, "Ratio"]
    table("Grey and colour", header, grey(text))
    table("Gaussian noise", ["Picture", ours, *rivals.FOR_GAUSSIAN, "Ratio"], gaussian(text, mask))
    header = ["Input", "Beta", "Wrong pixels: input", "Field alone", "With the sampler"]
    table("What the sampler adds", header, what_the_sampler_adds(text, mask))
    header = ["Model", "1 draw", "2", "4", "8", "32", "`expected_errors` at 2"]
    table("Draws needed, on text with 10% flips", header, draws_needed(text))
    if shutil.which("zbarimg"):
        table(
            "QR codes with 4-pixel modules and 15% flips", ["Cleaner", "Decoded of 50"], qr_codes()
        )
    else:
        print("\nQR codes were skipped: zbarimg is not installed.")
