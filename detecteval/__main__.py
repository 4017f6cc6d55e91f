"""`python -m detecteval`."""

from detecteval.cli import console_main

raise SystemExit(console_main())
