"""Benchmarks. They report, and no test depends on their times."""
