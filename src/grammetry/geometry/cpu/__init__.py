"""The CPU kernel: float32 distances with a bound on their error, and float64 wherever it matters."""
