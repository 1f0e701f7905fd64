"""The command line's names for the library's arguments."""


def flag_for(name: str) -> str:
    return "-o" if name == "output" else f"--{name.replace('_', '-')}"
