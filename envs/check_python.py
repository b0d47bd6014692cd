"""Stops `make` where requirements.txt cannot be installed. Any Python must be able to run this."""

import platform
import sys

if platform.system().startswith(("Windows", "CYGWIN", "MSYS", "MINGW")):
    sys.exit("grammetry runs on Linux and macOS; on Windows, run it inside WSL.")
if (platform.system(), platform.machine()) == ("Darwin", "x86_64"):
    sys.exit("On a Mac, grammetry needs Apple silicon and a Python built for it, as torch does.")
if not (3, 11) <= sys.version_info[:2] <= (3, 14):
    sys.exit(
        "The tested packages need Python 3.11 to 3.14, not "
        + platform.python_version()
        + ": name another, as in `make PYTHON=python3.12`."
    )
