"""`python -m detecteval`."""

from detecteval.cli import main

raise SystemExit(main())
