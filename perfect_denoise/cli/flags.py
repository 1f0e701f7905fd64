"""The command line's names for the library's arguments."""

from ..errors import Argument


def flag_for(name: str) -> str:
    return "-o" if name == "output" else f"--{name.replace('_', '-')}"


def as_flag(argument: Argument) -> str:
    flag = flag_for(argument.name)
    if argument.is_subject:
        return flag.removeprefix("--")
    return flag if argument.value is None else f"{flag} {argument.value}"
