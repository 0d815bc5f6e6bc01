import numpy as np
from numpy.typing import NDArray


def re_glu(x: NDArray[np.float64]) -> NDArray[np.float64]:
    half = x.shape[-1] // 2
    return np.maximum(x[..., :half], 0.0) * x[..., half:]
