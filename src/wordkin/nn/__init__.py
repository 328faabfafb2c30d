"""Keras 3 initializers and layers, on JAX, PyTorch or TensorFlow.

Importing this package registers them, so that a saved model loads.
"""

from wordkin.nn.embedding import EmbeddingLayer, TextEncoder, embedding_from
from wordkin.nn.initializers import (
    PatternsInitializer,
    PatternsInitializerGaussian,
    PatternsInitializerMaxCover,
    PatternsInitilizerMaxCover,
)
from wordkin.nn.learning import learn
from wordkin.nn.tokenization import TokenizationLayer
from wordkin.patterns.alphabet import Alphabet, one_hot_str

__all__ = [
    "Alphabet",
    "EmbeddingLayer",
    "PatternsInitializer",
    "PatternsInitializerGaussian",
    "PatternsInitializerMaxCover",
    "PatternsInitilizerMaxCover",
    "TextEncoder",
    "TokenizationLayer",
    "embedding_from",
    "learn",
    "one_hot_str",
]
