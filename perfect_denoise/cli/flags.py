"""The command line's names for the library's arguments."""

from ..core.errors import Argument

UNLIKE = {"output": "-o", "n": "-n", "image": "INPUT"}


def flag_for(name: str) -> str:
    return UNLIKE.get(name, f"--{name.replace('_', '-')}")


def as_flag(argument: Argument) -> str:
    flag = flag_for(argument.name)
    return flag if argument.value is None else f"{flag} {argument.value}"
