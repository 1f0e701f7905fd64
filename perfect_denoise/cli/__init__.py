"""The command line."""

import click

from ..core.errors import PerfectDenoiseError, UsageError, spelled
from .commands import commands
from .flags import as_flag
from .messages import PROGRAM, complain


def run() -> int:
    """Run the command, and give its exit code. Every failure is one line."""
    try:
        return int(commands.main(prog_name=PROGRAM, standalone_mode=False) or 0)
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return UsageError.exit_code
    except click.ClickException as error:
        complain(error.format_message())
        return error.exit_code
    except PerfectDenoiseError as error:
        complain(spelled(error.args, as_flag))
        return error.exit_code
    except OSError as error:
        complain(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except MemoryError:
        complain("out of memory")
    return PerfectDenoiseError.exit_code
