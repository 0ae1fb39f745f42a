import numpy as np

__spec__ = {"gather_positive": "Spec"}
__input__ = {"kernel": {"gather_positive": "with_one_negative"}}


def with_one_negative(xs, bias, pair, **_):
    xs[1][0] = -1
    return [xs, bias, pair]


class Spec:
    @staticmethod
    def golden(xs, bias, pair, *, threads):
        assert xs[1][0] == -1 and (bias is None or bias[0] == 100)
        return np.array([x[0] for x in xs[:threads] if x[0] > 0]) + (0 if bias is None else bias), pair[..., ::-1]
