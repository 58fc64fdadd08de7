"""The measurements behind the figures in docs/. `python -m benchmarks DATA_DIR` runs them all."""
