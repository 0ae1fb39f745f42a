"""The `vfjit` command."""

import signal
import sys

from . import _native


def main() -> int:
    if sys.argv[1:2] == ["test"]:
        from ._testing import command

        return command.main(sys.argv[2:])
    # Python's own handler would act only once the command is over.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.main(["vfjit", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
