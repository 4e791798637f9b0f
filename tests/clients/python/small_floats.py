"""The values of the float formats that NumPy lacks."""

import numpy as np


def values_of(name):
    """For each pattern of bits of a format such as `e4m3`."""
    exponent_bits, fraction_bits = int(name[1]), int(name[3:])
    bits = np.arange(1 << exponent_bits + fraction_bits)
    exponent, fraction = bits >> fraction_bits, bits % (1 << fraction_bits) / (1 << fraction_bits)
    sizes = (fraction + (exponent > 0)) * 2.0 ** (np.maximum(exponent, 1) + 1 - (1 << exponent_bits - 1))
    if name == "e4m3":
        sizes[-1] = np.nan
    elif exponent_bits >= 5:
        sizes[-1 << fraction_bits :] = np.nan
    return np.concatenate([sizes, -sizes])
