"""Real servers and stand-ins, for tests and benchmarks."""
