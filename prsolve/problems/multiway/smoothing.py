"""Flip and α-expansion on weights of bounded density."""

from prsolve.core.smoothing import Smoothing


class LabelSmoothing(Smoothing):
    searches = {"flip": {}, "expansion": {}}
    noises = ("phi",)


SMOOTHING = LabelSmoothing()
