"""Draws the figures of the README and the manual: `make figures`."""

import contextlib
import math
import shutil
import tempfile
from pathlib import Path

import drawings
import matplotlib.pyplot as plt
import numpy as np
import oracles
from PIL import Image, ImageDraw, ImageFont, ImageOps
from playwright.sync_api import sync_playwright

from perfect_denoise import BudgetError, corrupt, denoise, sample
from perfect_denoise.cli.commands import commands

HERE = Path(__file__).parent
SAMPLES = HERE.parent.parent / "sample_images"
CRITICAL = math.log(1 + math.sqrt(2))


def contact_sheet(name: str, rows: list[dict[str, np.ndarray]]) -> None:
    """Pixel for pixel, since resampling would hide the noise. In a panel, 1 is black."""
    height, width = next(iter(rows[0].values())).shape
    sheet = Image.new("L", (len(rows[0]) * (width + 10) + 10, len(rows) * (height + 32) + 8), 255)
    draw, font = ImageDraw.Draw(sheet), ImageFont.load_default(15)
    for i, row in enumerate(rows):
        for j, (title, darkness) in enumerate(row.items()):
            x, y = 10 + j * (width + 10), 28 + i * (height + 32)
            draw.text((x, y - 21), title, 0, font)
            draw.rectangle((x - 1, y - 1, x + width, y + height), outline=170)
            sheet.paste(Image.fromarray(np.uint8(np.rint(255 - 255.0 * darkness))), (x, y))
    sheet.save(HERE / name, optimize=True)


def before_and_after() -> None:
    rows, part = [], np.s_[230:334, 120:540]
    for name, title in (
        ("text-specks", "specks"),
        ("text", "10% of the pixels flipped"),
        ("text-grey", "a grey scan"),
    ):
        grey = np.asarray(Image.open(SAMPLES / "noisy" / f"{name}.png").convert("L"))
        panels = {f"before: {title}": 1 - grey / 255, "after": denoise(grey).image}
        rows.append({label: panel[part] for label, panel in panels.items()})
    contact_sheet("before-after.png", rows)


def phone_photograph() -> None:
    before = Image.open(SAMPLES / "noisy" / "phone.jpg")
    plain = denoise(np.asarray(before), scale="auto")
    finished = denoise(np.asarray(before), scale="auto", crop=True, deskew=True, colour="keep")
    panels = {
        "photograph": before,
        "no options": Image.fromarray(plain.picture),
        "--crop --deskew --colour keep": Image.fromarray(finished.picture),
    }
    size, font = (480, 480 * before.height // before.width), ImageFont.load_default(17)
    sheet = Image.new("RGB", (3 * (size[0] + 10) + 10, size[1] + 44), "grey")
    for place, (title, panel) in enumerate(panels.items()):
        left = 10 + place * (size[0] + 10)
        ImageDraw.Draw(sheet).text((left, 7), title, "white", font)
        sheet.paste(ImageOps.contain(panel, size, Image.Resampling.LANCZOS), (left, 34))
    sheet.save(HERE / "phone.jpg", quality=85)


def animation() -> None:
    noisy = HERE / "noisy.png"
    Image.fromarray(~corrupt(drawings.text(200, 150, 30), seed=1).image).save(noisy)
    words = [noisy, "--beta", 2, "--phi", 2, "--seed", 1, "-o", "/dev/null", "--format", "png"]
    commands.main(
        ["sample", *map(str, words), "--animate", str(HERE / "coupling.gif")], standalone_mode=False
    )
    noisy.unlink()


def review_page() -> None:
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        Path("inbox").mkdir()
        Path("inbox/fax-0412.tif").write_bytes(b"II*\0")
        pages = {"ledger": drawings.small_marks(), "letter": drawings.text(900, 700, 24, 60, 1)}
        for name, ink in pages.items():
            dirty = corrupt(ink, noise="specks", cover=0.01, seed=1).image
            Image.fromarray(~dirty).save(f"inbox/{name}.png")
        words = ["denoise", "inbox", "-o", "cleaned", "--report", "review.html", "--threads", "1"]
        commands.main(words, standalone_mode=False)
        html = Path("review.html").read_text().replace(scratch, "/srv/scans")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1300, "height": 1400})
        page.set_content(html)
        page.screenshot(path=HERE / "review.png")


def forward_and_exact() -> None:
    noisy, rows = corrupt(drawings.text(280, 150, 44), seed=1).image, []
    for kept in (0.9, 0.99, 0.5):
        daws = {"beta": 4, "phi": math.log(kept / (1 - kept)), "boundary": "periodic", "seed": 1}
        forward = sample(noisy, method="gibbs", burn_in=0, sweeps=10, **daws).images[0]
        exact = sample(noisy, **daws).images[0]
        rows.append({f"observed; q = {kept}": noisy, "forward, 10 sweeps": forward, "exact": exact})
    contact_sheet("forward-and-exact.png", rows)


def save_plot(name: str) -> None:
    plt.tight_layout()
    plt.savefig(HERE / name, dpi=100, metadata={"Software": None})
    plt.close()


def torus_law() -> None:
    count = 500_000
    _, axes = plt.subplots(1, 2, figsize=(8, 3.8))
    for axis, field in zip(axes, (0, 0.1), strict=True):
        draws = sample(size=(3, 3), boundary="periodic", beta=0.2, field=field, n=count, seed=1)
        seen = np.bincount(draws.images.reshape(count, 9) @ (1 << np.arange(9)), minlength=512)
        law = oracles.law(0.2, np.full((3, 3), field), periodic=True)
        axis.loglog(law, seen / count, ".", markersize=4)
        axis.axline((law.min(), law.min()), (law.max(), law.max()), color="grey", linewidth=0.7)
        axis.set(title=f"beta 0.2, field {field}", xlabel="enumerated", ylabel="sampled")
    save_plot("torus-law.png")


def burn_in_bias() -> None:
    prior = {"size": (16, 16), "boundary": "periodic", "beta": 0.85, "n": 1000, "seed": 1}

    def order(**options: object) -> tuple[float, float]:
        magnetisation = abs(sample(**prior, **options).spins.mean((1, 2)))
        return magnetisation.mean(), 2 * magnetisation.std() / math.sqrt(len(magnetisation))

    plt.figure(figsize=(6.5, 3.6))
    mean, error = order()
    plt.axhspan(mean - error, mean + error, color="lightgrey", label="exact draws")
    sweeps = [2**k for k in range(11)]
    for method in ("gibbs", "metropolis"):
        means, errors = zip(
            *(order(method=method, burn_in=0, sweeps=n) for n in sweeps), strict=True
        )
        plt.errorbar(sweeps, means, errors, marker=".", label=method)
    plt.gca().set(xscale="log", xlabel="sweeps from a random start", ylabel="mean |magnetisation|")
    plt.legend()
    save_plot("burn-in.png")


def coalescence_times() -> None:
    noisy = corrupt(drawings.text(128, 128, 30), seed=1).image
    settings = [
        ("prior, 32x32 torus", {"size": (32, 32), "boundary": "periodic"}, np.arange(2, 16) / 10),
        ("print with 10% flips, phi 1.1", {"image": noisy, "phi": 1.1}, np.arange(2, 15) / 4),
    ]
    _, axes = plt.subplots(1, 2, figsize=(8.5, 3.8), sharey=True)
    for axis, (title, model, betas) in zip(axes, settings, strict=True):
        for method, most in {"heat-bath": 2**16, "strips": 2**10, "cluster": 2**10}.items():
            if method == "cluster" and "image" in model:
                continue
            times = []
            try:
                for beta in betas:
                    draws = sample(beta=beta, method=method, n=7, seed=1, max_sweeps=most, **model)
                    times.append(np.median(draws.statistics.coalescence_times))
            except BudgetError:
                pass
            axis.semilogy(betas[: len(times)], times, marker=".", label=method)
        axis.axvline(CRITICAL, color="grey", linewidth=0.7)
        axis.set(title=title, xlabel="beta")
        axis.legend()
    axes[0].set_ylabel("median final T")
    save_plot("coalescence.png")


if __name__ == "__main__":
    for figure in (
        before_and_after,
        phone_photograph,
        animation,
        review_page,
        forward_and_exact,
        torus_law,
        burn_in_bias,
        coalescence_times,
    ):
        figure()
