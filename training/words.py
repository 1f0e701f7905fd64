"""Fonts, and made-up text in many scripts."""

import subprocess
from functools import cache
from pathlib import Path

from PIL import ImageFont

from .chance import Chance

LANGUAGES = {"en": 46, "fr": 4, "ar": 9, "fa": 9, "he": 9, "th": 12, "hi": 2, "vi": 2}
LANGUAGES |= {"zh-cn": 2, "ja": 1, "ko": 1, "ru": 1, "el": 1, "ta": 1}


def _span(first: int, last: int) -> str:
    return "".join(map(chr, range(first, last + 1)))


ARABIC = _span(0x627, 0x63A) + _span(0x641, 0x64A) * 2
THAI_TONES = _span(0xE48, 0xE4B)
# The letters of each language, and the marks that ride on them.
SCRIPTS = {
    "fr": ("aeinrstlcdéèêàçïüöäñåijščžżė", ""),
    "ar": (ARABIC, _span(0x64B, 0x652)),
    "fa": (ARABIC + "پچژگیشث" * 2, _span(0x64E, 0x651)),
    "he": (_span(0x5D0, 0x5EA), _span(0x5B0, 0x5BC) + "\u05b4\u05bc\u05b9"),
    "th": (_span(0xE01, 0xE2E) + "าเแะ", _span(0xE34, 0xE39) + _span(0xE47, 0xE4C)),
    "hi": (_span(0x915, 0x939), "\u0901\u0902\u0902\u093c\u093f\u0941\u0947\u0903"),
    "vi": (_span(0x1EA0, 0x1EF9) + "nghtcm" * 20, ""),
    "zh-cn": (_span(0x4E00, 0x6FFF) + "。、" * 400, ""),
    "ja": (_span(0x3041, 0x3093) + _span(0x30A1, 0x30F3) + "。、・", ""),
    "ko": (_span(0xAC00, 0xD7A3), ""),
    "ru": (_span(0x430, 0x44F) + "ёй", ""),
    "el": (_span(0x3AC, 0x3CE), ""),
    "ta": ("கஙசஞடணதநபமயரலவழளறன", "\u0bcd\u0bcd\u0bbf\u0bc1"),
}
# Parts of file names. Office pages are mostly typed, or set in a few faces.
STYLES = {
    "typed": ("mono", "cmuntt", "cmunbtl", "cmunvt", "typist", "typewriter", "ocr"),
    "usual": ("roman", "serif", "c059", "p052", "nimbussans", "liberationsans", "notosans-"),
    "written": ("kristi", "danc", "breip", "josc", "dkg", "femke", "steve", "delphine", "z003"),
    "cursive": ("kristi", "danc", "joscelyn", "z003", "kaushan", "leckerli", "breip", "dkgit"),
    "old": ("blankenburg", "joscelyn", "garamond", "oldstandard", "c059-b", "urwbookman-d"),
    "any": ("",),
}
LONE_SIGNS = "-----***–—.·•:=+%,'\"°†/"  # noqa: RUF001


@cache
def _dictionary() -> list[str]:
    return Path("/usr/share/dict/words").read_text().split()


@cache
def font_files(pattern: str, parts: tuple[str, ...] = ("",)) -> list[str]:
    listed = subprocess.check_output(["fc-list", "--format", "%{file}\n", pattern], text=True)
    files = {name for name in listed.splitlines() if name.endswith((".ttf", ".otf", ".ttc"))}
    if not files:
        raise SystemExit(f"no font matches {pattern}: install those in training/packages.txt")
    return sorted(name for name in files if any(p in name.lower() for p in parts)) or sorted(files)


class Writer:
    """One language, font and habit of punctuation."""

    def __init__(self, chance: Chance, size: float, language: str = "", style: str = "") -> None:
        self._chance, self.language = chance, language or chance.weighted(LANGUAGES)
        style = style or chance.weighted({"typed": 3, "usual": 4, "written": 1, "any": 2})
        parts = STYLES[style if self.language in ("en", "fr") else "any"]
        self.size = max(size, 6)
        upright = ":slant=0" if style not in ("written", "cursive") and chance.of(0.65) else ""
        file = chance.pick(font_files(f":lang={self.language}{upright}", parts))
        is_shaped = self.language in ("ar", "fa", "he", "th", "hi", "ta")
        layout = ImageFont.Layout.RAQM if is_shaped else ImageFont.Layout.BASIC
        self.font = ImageFont.truetype(file, self.size, layout_engine=layout)
        self._marked = chance.pick([0, 0.1, 0.3, 0.6, 0.8]) + 0.3 * (self.language == "th")
        self._capitals, self._numbers = chance.pick([0.03, 0.03, 0.2, 1]), chance.scale(0.02, 0.3)

    def number(self) -> str:
        chance = self._chance
        value = f"{chance.scale(0.05, 20000):,.{chance.pick([0, 1, 2, 2, 3])}f}"
        value = value.lstrip("0") or "0" if chance.of(0.5) else value
        forms = {
            "{}": 10,
            "-{}": 3,
            "- {}": 1,
            "${}": 1,
            "({})": 1,
            "{} %": 1,
            "{}*": 1,
            "{}°": 0.3,
        }
        return chance.weighted(forms).format(value)

    def word(self) -> str:
        chance = self._chance
        if self.language != "en":
            letters, marks = SCRIPTS[self.language]
            return "".join(
                chance.pick(letters)
                + (chance.pick(marks) if marks and chance.of(self._marked) else "")
                + (chance.pick(THAI_TONES) if self.language == "th" and chance.of(0.2) else "")
                for _ in range(chance.whole(2, 7))
            ) + chance.pick(["", "", "", "", "", "", ".", ":"])
        if chance.of(self._numbers):
            return self.number()
        if chance.of(0.05):
            initial = chance.pick("ABCDEFGHJLMPRSTW")
            return chance.pick([f"{initial}.", f"{initial}.", ". . .", "--", *"-*&:;=", "i.e."])
        word = chance.pick(_dictionary())
        word = word.removesuffix("'s") if chance.of(0.85) else word
        word = word[: chance.whole(2, 4)] if chance.of(0.35) else word
        word = word.upper() if chance.of(self._capitals) else word
        word += chance.pick([""] * 22 + [*"....,,,,::;!?-", "..."])
        return chance.weighted({"{}": 40, '"{}"': 1, "“{}”": 0.5, "({})": 1}).format(word)

    def line(self, width: float) -> str:
        """Words that are at least about this wide."""
        text = self.word()
        while len(text) * 0.42 * self.size < width:
            text += " " + self.word()
        return text
