"""Real commands under real faults. `benchmarks/faults.py` runs the same trials at length."""
