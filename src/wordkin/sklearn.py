"""A scikit-learn transformer from texts to document vectors."""

import os
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Literal, Self

import numpy as np

from wordkin.pipeline import train
from wordkin.runtime.arrays import Array, unit_rows
from wordkin.runtime.errors import WordkinError, needs_extra
from wordkin.runtime.outputs import PathLike
from wordkin.vectors.loading import load_vectors
from wordkin.vectors.vectors import Vectors

with needs_extra("sklearn"):
    from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
    from sklearn.utils.validation import check_is_fitted

__all__ = ["DocumentVectorizer"]


class DocumentVectorizer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Learns word vectors from texts, and turns each text into `Vectors.document_vectors`.

    Args:
        dim, window, min_count, subwords, seed, threads: As for `wordkin.train`; None leaves the
            choice to it.
        options: Any other options of `wordkin.train`, such as ``{"keep_case": True}``.
        vectors: `Vectors`, or a file of them, to use in place of training.
        weighting: "frequency" makes common words count less; "flat" is the plain mean.
        normalize: Scale each document's vector to length one.

    Attributes:
        vectors_: The word vectors in use.
    """

    def __init__(
        self,
        dim: int | None = None,
        *,
        window: int | None = None,
        min_count: int | None = None,
        subwords: float | None = None,
        options: Mapping[str, Any] | None = None,
        vectors: Vectors | PathLike | None = None,
        weighting: Literal["frequency", "flat"] = "frequency",
        normalize: bool = True,
        seed: int = 0,
        threads: int | None = None,
    ) -> None:
        self.dim = dim
        self.window = window
        self.min_count = min_count
        self.subwords = subwords
        self.options = options
        self.vectors = vectors
        self.weighting = weighting
        self.normalize = normalize
        self.seed = seed
        self.threads = threads

    def fit(self, X: Iterable[Any], y: object = None) -> Self:
        """Train on ``X``, which holds one string or one list of tokens for each sample."""
        named = {name: getattr(self, name) for name in ("dim", "window", "min_count", "subwords")}
        options = {n: value for n, value in named.items() if value is not None} | dict(
            self.options or {}
        )
        if self.vectors is None:
            documents, shape = _samples(X)
            usual: dict[str, Any] = {"seed": self.seed, "threads": self.threads, "format": shape}
            self.vectors_ = train(documents, **usual | options)
        elif options:
            raise WordkinError(
                f"{next(iter(options))} is for training, but vectors are given. Omit one."
            )
        else:
            self.vectors_ = (
                self.vectors if isinstance(self.vectors, Vectors) else load_vectors(self.vectors)
            )
        self._n_features_out = self.vectors_.dim
        return self

    def transform(self, X: Iterable[Any]) -> Array:
        """(samples, dim) float32. A sample without a known word gets zeros."""
        check_is_fitted(self)
        documents, shape = _samples(X)
        means = self.vectors_.document_vectors(
            documents, weighting=self.weighting, threads=self.threads, format=shape
        )
        return unit_rows(means) if self.normalize else means

    def fit_transform(self, X: Iterable[Any], y: object = None) -> Array:
        """`fit` and `transform`, also where ``X`` can be read only once."""
        samples = list(X) if isinstance(X, Iterator) else X
        return self.fit(samples).transform(samples)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        tags.transformer_tags.preserves_dtype = []
        return tags


def _samples(X: Any) -> tuple[list[Any], str | None]:
    """One document for each sample, and the format that stops texts being taken for file names."""
    if isinstance(X, str | bytes | os.PathLike | Mapping) or not isinstance(X, Iterable):
        raise WordkinError(f"X must hold one text for each sample, as a list does; got {X!r:.60}.")
    shape: Any = getattr(X, "shape", ())
    if len(shape) == 2:
        if shape[1] != 1:
            raise WordkinError(f"X has {shape[1]} columns. Give only the one that holds the text.")
        X = np.asarray(X)[:, 0]
    samples = list(X)
    if any(isinstance(sample, os.PathLike) for sample in samples):
        raise WordkinError("X must hold texts, not paths. Give [path.read_text() for path in X].")
    return samples, "text" if any(isinstance(sample, str) for sample in samples) else None
