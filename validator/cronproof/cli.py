"""The `cronproof` command. A subcommand's module is imported only when it is called."""

import atexit
import contextlib
import errno
import gc
import signal
import sys
from collections.abc import Iterator, Sequence

from cronproof.commands import COMMANDS
from cronproof.commands.parsers import command_parser, top_parser
from cronproof.support.errors import CronproofError
from cronproof.support.streams import prepare_streams, write_last
from cronproof.support.terminal import printable

_FAILED_WRITES = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EBADF)


def main(argv: Sequence[str] | None = None) -> int:
    if argv is None:  # the process is ours
        # A run makes much data and few cycles, and `lint` most of all.
        gc.set_threshold(500_000 if sys.argv[1:2] == ["lint"] else 50_000)
        atexit.register(gc.freeze)  # spares the collections with which Python ends
    else:
        from cronproof.secrets.known import forget

        forget()
    prepare_streams()
    try:
        with _unwinding_on_sigterm():
            return _run(list(sys.argv[1:] if argv is None else argv))
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        write_last("")
        return 141
    except CronproofError as error:
        message = str(error)
    except OSError as error:
        subject = error.filename or ("cannot write the output" if error.errno in _FAILED_WRITES else "failed")
        message = f"{subject}: {error.strerror or error}"
    except Exception:
        if argv is not None:  # a program that calls this wants the exception
            raise
        import traceback

        # Python's own exit code would be 1, which means findings.
        message = (
            f"an internal error stopped the command; please report it\n{traceback.format_exc().rstrip()}"
        )
    from cronproof.secrets import redact

    lines = "\n".join(printable(line) for line in redact(message).split("\n"))
    write_last(f"cronproof: {lines}\n")
    return 2


def _run(words: list[str]) -> int:
    if not words or words[0] not in COMMANDS:
        top_parser({}).parse_args(words or ["--help"])
        return 2
    args = command_parser(words[0]).parse_intermixed_args(words[1:])
    code: int = args.run(args)
    sys.stdout.flush()
    return code


@contextlib.contextmanager
def _unwinding_on_sigterm() -> Iterator[None]:
    """So that child processes and temporary files go, as they do on Ctrl-C."""
    try:
        previous = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    except ValueError:  # only the main thread can handle a signal
        previous = None
    try:
        yield
    finally:
        if previous is not None:
            signal.signal(signal.SIGTERM, previous)
