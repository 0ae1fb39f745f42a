"""What the operator should give."""

import numpy as np

__golden__ = {"kernel": {"rms_norm": "rms_norm"}}


def rms_norm(x, gamma, *, epsilon=1e-6, **_):
    wide = x.astype(np.float64)
    rstd = 1 / np.sqrt(np.mean(wide * wide, axis=-1, keepdims=True) + epsilon)
    return (wide * rstd * gamma).astype(x.dtype), rstd.astype(np.float32)
