"""Each option is declared in `Options`, and the other lists agree with it."""

from dataclasses import fields
from typing import get_type_hints

import pytest

from perfect_denoise.cli.commands import commands
from perfect_denoise.core.options import Colour, Keywords, NoiseOptions, Options, Rotation


def test_the_keywords_are_the_options():
    only_for_denoise = {
        "samples": int | None,
        "rotate": Rotation | None,
        **dict.fromkeys(["split", "right_to_left", "crop", "deskew", "flatten"], bool),
        "paper": str | None,
        "colour": Colour | None,
    }
    assert get_type_hints(Keywords) | only_for_denoise == get_type_hints(Options)


@pytest.mark.parametrize(("command", "options"), [("denoise", Options), ("corrupt", NoiseOptions)])
def test_the_command_offers_every_option(command, options):
    offered = {parameter.name for parameter in commands.commands[command].params}
    assert {field.name for field in fields(options)} <= offered
