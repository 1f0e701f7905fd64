"""Writes the sample images: `make samples`."""

from pathlib import Path

import drawings
import numpy as np
import scenes
from PIL import Image

from perfect_denoise import corrupt


def save(name: str, picture: np.ndarray) -> None:
    path = Path(__file__).parent / f"{name}.png"
    path.parent.mkdir(exist_ok=True)
    Image.fromarray(~picture if picture.dtype == bool else picture).save(path, optimize=True)


def main() -> None:
    pictures = {
        "text": drawings.text(1100, 700, margin=80),
        "line-art": drawings.line_art(),
        "mask": drawings.mask(),
        "halftone": drawings.halftone(),
    }
    for name, ink in pictures.items():
        save(f"clean/{name}", ink)
        save(f"noisy/{name}", corrupt(ink, flip_rate=0.1, seed=1).image)
    save("noisy/text-specks", corrupt(pictures["text"], noise="specks", cover=0.02, seed=1).image)
    save("noisy/text-grey", drawings.grey_scan(pictures["text"], noise=3))
    save("noisy/mask-gaussian", corrupt(pictures["mask"], noise="gaussian", sigma=1, seed=1).image)
    phone = Image.fromarray(scenes.phone_photograph().rgb)
    phone.save(Path(__file__).parent / "noisy" / "phone.jpg", quality=80)


if __name__ == "__main__":
    main()
