"""`python -m grammetry` is the `grammetry` command."""

import sys

from grammetry.cli.main import main

sys.exit(main())
