"""Gaussian blurs of small arrays, as products with matrices. For those scipy's own filter is slower."""

from functools import lru_cache
from typing import Literal

import numpy as np

from common.numerics.arrays import Array, Floats

Border = Literal["reflect", "constant"]


def blurred(values: Array, width: float, border: Border = "reflect") -> Floats:
    """As `scipy.ndimage.gaussian_filter`, along every axis."""
    result = values.astype(np.float32, copy=False)
    for side in values.shape:  # each round blurs the first axis, and makes it the last
        result = result.reshape(side, -1).T @ _matrix(side, width, border)
    return result.reshape(values.shape)


@lru_cache(256)
def _matrix(side: int, width: float, border: Border) -> Floats:
    """Row i is what the blur makes of a 1 at place i."""
    from scipy.ndimage import gaussian_filter1d

    return gaussian_filter1d(np.eye(side, dtype=np.float32), width, mode=border)
