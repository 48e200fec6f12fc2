"""How a command ends when it cannot finish: one plain message, and a status that is not 0."""

import errno
import os
import platform
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NoReturn

from annotate.cli.terminal import print_err
from annotate.errors import AnnotateError

_INTERRUPTED = 130
_SURROUNDINGS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS, errno.EACCES, errno.EIO)


@contextmanager
def explained() -> Iterator[None]:
    """Turn an expected failure into a message and an exit status. Bugs keep their tracebacks."""
    try:
        try:
            yield
        finally:
            # Or Python would meet a full disk only on its way out.
            sys.stdout.flush()
    except AnnotateError as error:
        _end(1, f"Error: {error}")
    except (KeyboardInterrupt, SystemExit) as stop:
        if isinstance(stop, SystemExit) and stop.code != _INTERRUPTED:  # As Typer has it.
            raise
        _end(_INTERRUPTED, "Interrupted. Nothing is lost: run the same command again to go on.")
    except MemoryError as error:
        # Printing needs some of what the frames hold. An error that ran out of memory on its
        # way here has left most of them with the one before.
        error.__context__ = None
        traceback.clear_frames(error.__traceback__)
        place = getattr(error, "__notes__", [])
        advice = "Split the file, or use a larger machine."
        _end(1, " ".join(["Error: There is not enough memory.", *place, advice]))
    except BrokenPipeError:
        _end(1)  # The reader, such as `head`, has had enough.
    except OSError as error:
        # Windows has this one code for a closed pipe and for a name that it forbids.
        if error.errno == errno.EINVAL and platform.system() == "Windows":
            if not error.filename:
                _end(1)
            _end(1, f"Error: Windows allows no file called {error.filename}. Choose another name.")
        if error.errno not in _SURROUNDINGS:
            raise
        _end(
            1,
            f"Error: Cannot use {error.filename or 'the output'}: {error.strerror}. Check the "
            "permissions and free space, then run the command again.",
        )


def _end(status: int, *message: str) -> NoReturn:
    with suppress(OSError):
        print_err(*message)
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            # What is left in its buffer would fail once more at exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    sys.exit(status)
