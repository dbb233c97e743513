"""The command `lagrange`."""

import signal
import sys

from . import _native


def main() -> int:
    # The command waits for signals itself, and some of its jobs are then ended by the signal.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.main(sys.argv)


if __name__ == "__main__":
    sys.exit(main())
