"""Whole jobs, from a source to a result, on the executor that the user chose."""

from wordkin.pipeline.counting import count
from wordkin.pipeline.training import train

__all__ = ["count", "train"]
