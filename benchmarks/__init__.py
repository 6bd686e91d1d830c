"""`python -m benchmarks --help` lists the parts. docs/speed.md holds their results."""
