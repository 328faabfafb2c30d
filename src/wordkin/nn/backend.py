"""Keras, or what to do when it cannot start."""

from wordkin.patterns.backends import BACKENDS, installed_backends
from wordkin.runtime.errors import MissingExtraError, needs_extra

__all__ = ["keras", "ops", "registered"]

with needs_extra("keras"):
    try:
        import keras
    except ModuleNotFoundError as error:
        missing = (error.name or "").partition(".")[0]
        if missing not in BACKENDS:
            raise
        present = [name for name in installed_backends() if name != missing]
        install = "" if present else "Install a backend with: python -m pip install jax\n"
        raise MissingExtraError(
            f"Keras is set to run on {missing}, which is not installed.\n{install}"
            f"Set the environment variable KERAS_BACKEND={[*present, 'jax'][0]} before Keras or "
            "wordkin.nn is imported."
        ) from error

ops = keras.ops
registered = keras.saving.register_keras_serializable("wordkin")
