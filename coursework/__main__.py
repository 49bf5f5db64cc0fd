"""`python -m coursework`."""

from coursework.publish.cli import main

raise SystemExit(main())
