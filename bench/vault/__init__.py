"""Benchmarks of the vault: `python -m bench.vault DATA`."""
