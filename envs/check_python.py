"""Stops `make` where requirements.txt cannot be installed. Any Python must be able to run this."""

import platform
import sys

if platform.system().startswith(("Windows", "CYGWIN", "MSYS", "MINGW")):
    sys.exit("grammetry runs on Linux and macOS; on Windows, run it inside WSL.")
if (platform.system(), platform.machine()) == ("Darwin", "x86_64"):
    sys.exit("On a Mac, grammetry needs Apple silicon and a Python built for it, as torch does.")
macos, (library, release) = platform.mac_ver()[0], platform.libc_ver()
# A Python that was built for an old macOS reports every later one as 10.16.
if macos not in ("", "10.16") and int(macos.split(".")[0]) < 14:
    sys.exit("grammetry needs macOS 14 or later, as torch does, and this is macOS " + macos + ".")
if library == "glibc" and [int(part) for part in release.split(".")[:2]] < [2, 28]:
    sys.exit(
        "grammetry needs a Linux with glibc 2.28 or later, as torch does, and this one has "
        + release
        + ". Use a newer system, or a container."
    )
if not (3, 11) <= sys.version_info[:2] <= (3, 14):
    sys.exit(
        "The tested packages need Python 3.11 to 3.14, not "
        + platform.python_version()
        + ": name another, as in `make PYTHON=python3.12`."
    )
