"""What a picture says: how alike neighbours are, and how well each pixel fits each label's colours.

The energy is that of Boykov and Jolly (2001). Only basic operations are used, so every machine gets the same bits.
"""

import numpy as np

from prsolve.core.numbers import Array

_MAX_COMPONENTS = 6
_MIN_SAMPLES = 6
_SPREAD_OF_NOISE = 1.6
"""Colours whose variance is within this multiple of the noise's are one colour."""
_NAT = 60.0
"""The price of one nat in pure noise, where a boundary costs about 70 a pixel."""
_LEAST_INDEPENDENCE = 0.005
_MAX_NATS = 8.0


def _total(values: Array) -> float:
    return float(np.cumsum(values)[-1]) if len(values) else 0.0


def _steps(channel: Array, tails: Array, heads: Array) -> Array:
    return np.square(channel[tails].astype(np.float64) - channel[heads])


def likeness(values: Array, tails: Array, heads: Array, contrast: float) -> Array:
    """1 + 99·exp(-contrast·d² / (2·mean d²)) for each pair of neighbours."""
    squares = np.zeros(len(tails))
    for channel in values.T:
        squares += _steps(channel, tails, heads)
    total = _total(squares)
    part = np.minimum(squares * (contrast * len(squares) / (2 * total) if total else 0.0), 60) / 4096
    decay = 1 - part * (1 - part / 2 * (1 - part / 3 * (1 - part / 4)))
    for _ in range(12):
        decay *= decay
    return 1 + 99 * decay


def _logarithm(value: float) -> float:
    mantissa, exponent = np.frexp(value)
    ratio = (mantissa - 1) / (mantissa + 1)
    square = ratio * ratio
    return float(
        2 * ratio * (1 + square * (1 / 3 + square * (1 / 5 + square / 7))) + exponent * 0.6931471805599453
    )


def _moments(samples: Array) -> tuple[Array, Array]:
    mean = np.array([_total(channel) for channel in samples.T]) / len(samples)
    return mean, np.array([_total(np.square(channel)) for channel in (samples - mean).T]) / len(samples)


def _colours(samples: Array, noise: Array) -> list[Array]:
    """The samples in groups of one colour each: the widest group is halved at its mean (Orchard and Bouman, 1991)."""
    groups = [samples]
    while len(groups) < _MAX_COMPONENTS:
        spreads = [_moments(group)[1] / noise * (len(group) >= 2 * _MIN_SAMPLES) for group in groups]
        widest = int(np.argmax([spread.max() for spread in spreads]))
        if spreads[widest].max() <= _SPREAD_OF_NOISE:
            break
        group, channel = groups.pop(widest), spreads[widest].argmax()
        values, threshold = group[:, channel], _moments(group)[0][channel]
        for _ in range(5):
            threshold = (
                sum(
                    _total(side) / len(side)
                    for side in (values[values < threshold], values[values >= threshold])
                )
                / 2
            )
        groups += [group[values < threshold], group[values >= threshold]]
    return groups


def misfits(values: Array, tails: Array, heads: Array, seeds: list[Array]) -> Array:
    """By pixel and label: the price of the nats by which the label's colours fit worse than the best label's.

    In a photograph, neighbours repeat each other, so a pixel's evidence counts only for the share that is noise.
    """
    sample = slice(None, None, len(tails) // 200_000 * 2 + 1)
    medians = [
        np.median(_steps(channel, tails[sample], heads[sample])) if len(tails) else 0.0
        for channel in values.T
    ]
    noise = np.maximum(
        np.array(medians) / 0.91, np.square((float(values.max()) - float(values.min()) or 1.0) / 200)
    )
    nats, spreads = np.full((len(seeds), len(values)), np.inf), []
    for label, positions in enumerate(seeds):
        samples = values[positions].astype(np.float64)
        spreads.append(max(_total(_moments(samples)[1]), _total(noise)))
        for group in _colours(samples, noise):
            mean, variances = _moments(group)
            variances = np.where(variances <= _SPREAD_OF_NOISE * noise, noise, variances)
            misfit = _total(np.array([_logarithm(each) for each in variances])) / 2 - _logarithm(
                len(group) / len(samples)
            )
            for channel, middle, variance in zip(values.T, mean, variances):
                misfit = misfit + np.square(channel - middle) / (2 * variance)
            np.minimum(nats[label], misfit, out=nats[label])
    price = _NAT * max(_total(noise) * len(spreads) / _total(np.array(spreads)), _LEAST_INDEPENDENCE)
    return (np.minimum(nats - nats.min(axis=0), _MAX_NATS) * price).T
