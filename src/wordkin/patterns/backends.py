"""Which Keras backends are installed, found without importing any."""

from importlib.util import find_spec

BACKENDS = ("jax", "torch", "tensorflow")


def installed_backends() -> list[str]:
    return [name for name in BACKENDS if find_spec(name)]
