from math import sqrt

Z_95 = 1.96


def wilson(successes: float, trials: int, z: float = Z_95) -> tuple[float, float]:
    """Where the true rate of success lies. With no trials, it could be anywhere."""
    if not trials:
        return 0, 1
    middle, whole = successes + z**2 / 2, trials + z**2
    reach = z * sqrt(successes * (trials - successes) / trials + z**2 / 4)
    return max((middle - reach) / whole, 0), min((middle + reach) / whole, 1)
