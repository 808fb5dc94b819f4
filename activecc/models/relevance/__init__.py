"""Which columns count, as the answers show. `weighing.py` is the core; see docs/method.md."""
