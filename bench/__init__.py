"""The speed benchmark: `python3 -m bench --help`."""
