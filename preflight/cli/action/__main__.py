import sys

from preflight.cli.action.step import main

sys.exit(main())
