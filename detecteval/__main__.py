"""`python -m detecteval`. It exits the usual way, since a profiler or another program may be running it."""

import sys

from detecteval.cli import console_main

sys.exit(console_main())
