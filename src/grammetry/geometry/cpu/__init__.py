"""The CPU kernel: float32 distances with an error bound, and float64 wherever it matters."""
