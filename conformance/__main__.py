"""Checks for the one library that the harness needs, before anything imports it."""

import importlib.util
import sys

if sys.version_info < (3, 11):  # noqa: UP036
    print("error: Python 3.11 or later is needed", file=sys.stderr)
    sys.exit(2)

if importlib.util.find_spec("yaml") is None:
    print("error: PyYAML is missing. Install it with\n    pip install -r conformance/requirements.txt", file=sys.stderr)
    sys.exit(2)

from conformance.cli import main

sys.exit(main())
