"""The `splitsize` command as a process: its streams, its exit codes and Ctrl-C."""

import codecs
import io
import os
import sys
import traceback
from contextlib import suppress

from splitsize_core.cli.interrupts import INTERRUPTED, MESSAGE, leave_on_ctrl_c
from splitsize_core.errors import OUT_OF_MEMORY, SplitsizeError

NOT_SOUND = OUTPUT_FAILED = 1
BAD_INPUT = 2
CRASHED = 3
"""Python itself would exit with 1, which under `audit --strict` has to mean an unsound split."""

_IN_ASCII = {
    **{"−": "-", "–": "-", "—": "-", "±": "+/-", "×": "x", "²": "2", "…": "...", "≥": ">=", "≤": "<=", "≈": "~"},
    **{"‘": "'", "’": "'", "“": '"', "”": '"', "→": "->", "\N{NO-BREAK SPACE}": " "},
}


def main(argv: list[str] | None = None) -> int:
    """Without `argv` this is the whole process, and Ctrl-C ends it at once."""
    if argv is None:
        leave_on_ctrl_c()
    codecs.register_error("splitsize.spell_out", _spell_out)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="splitsize.spell_out")
    # This import comes late, because the libraries take a second to load and Ctrl-C must be handled by then.
    from splitsize_core.cli.commands import NotSound, OutputFailed, run, tell

    try:
        run(argv)
    except SplitsizeError as error:
        tell(f"splitsize: {error}")
        return BAD_INPUT
    except NotSound:
        return NOT_SOUND
    except MemoryError:
        tell(f"splitsize: {OUT_OF_MEMORY}")
        return CRASHED
    except KeyboardInterrupt:
        tell(MESSAGE)
        return INTERRUPTED
    except OutputFailed as error:
        _discard_output()
        # A reader such as `head` has seen enough, which is no failure.
        if not isinstance(error.__cause__, BrokenPipeError):
            tell(f"splitsize: The output could not be written: {error}. Make room, or send it elsewhere.")
            return CRASHED if "--strict" in (sys.argv if argv is None else argv) else OUTPUT_FAILED
    except Exception:
        tell(f"{traceback.format_exc()}splitsize: It stopped on an unexpected error, and the lines above say where.")
        return CRASHED
    return 0


def _spell_out(error: UnicodeError) -> tuple[str, int]:
    """Windows redirects output in a code page that has no minus sign, and a "?" would turn a loss into a gain."""
    assert isinstance(error, UnicodeEncodeError)
    character = error.object[error.start]
    return _IN_ASCII.get(character) or character.encode("ascii", "backslashreplace").decode(), error.start + 1


def _discard_output() -> None:
    """Redirect standard output to the null device, or Python would fail again when it flushes the stream at exit."""
    with suppress(OSError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
