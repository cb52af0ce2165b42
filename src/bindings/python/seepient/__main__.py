"""The `seepient` command, which is a program that comes in the package."""

import os
import signal
import sys

from ._abi import HOME


def main() -> None:
    # Python ignores these two, and the program would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    os.execv(os.path.join(HOME, "bin", "seepient"), ["seepient", *sys.argv[1:]])


if __name__ == "__main__":
    main()
