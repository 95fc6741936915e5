"""Matrix arithmetic on one thread. BLAS's threads spin while they wait for each other, which on a busy machine turns
a fraction of a second into minutes."""

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float32]
TOLERANCE = 1e-4


def inner(a: Matrix, b: Matrix) -> Matrix:
    """`a @ b.T`."""
    product: Matrix = np.einsum("ik,jk->ij", a, b)
    return product


def solve(matrix: Matrix, wanted: Matrix) -> Matrix:
    """The rows `x` for which `x @ matrix` is `wanted`, by conjugate gradients. `matrix` is positive definite."""
    solution, residual, direction = np.zeros_like(wanted), wanted.copy(), wanted.copy()
    error = np.square(residual).sum()
    for _ in range(wanted.size):
        if error < TOLERANCE**2:
            break
        image = inner(direction, matrix)
        step = error / (direction * image).sum()
        solution += step * direction
        residual -= step * image
        error, previous = np.square(residual).sum(), error
        direction = residual + error / previous * direction
    return solution
