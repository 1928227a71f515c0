"""`python -m tutela`: the command, for when its folder is not on the PATH."""

import os
import sys

from . import TutelaError, find_binary

if __name__ == "__main__":
    try:
        os.execv(find_binary(), ["tutela", *sys.argv[1:]])
    except TutelaError as error:
        sys.exit(f"error: {error}")
