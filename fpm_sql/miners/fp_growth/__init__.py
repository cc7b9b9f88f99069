"""FP-growth, compiled by Numba. Importing this package does not import Numba."""
