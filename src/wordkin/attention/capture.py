"""Reading one head's keys out of a Hugging Face model. It needs the ``hf`` extra."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple

import numpy as np

from wordkin.attention.core import attend
from wordkin.runtime.arrays import Array, Floats, Ints
from wordkin.runtime.checks import check_integer
from wordkin.runtime.errors import WordkinError, needs_extra

with needs_extra("hf"):
    import torch
    import transformers
    from transformers.integrations.sdpa_attention import sdpa_attention_forward
    from transformers.masking_utils import eager_mask

# float32 rounding moves a weight by less than this; a bias or a cap on the scores, by more.
_TOLERANCE = 1e-3
# The check holds every head's weights, which grow with the square of a passage's length.
_CHECKED_TOKENS = 128


class Inputs(NamedTuple):
    """What one head's softmax is computed from, for a batch of passages."""

    queries: Floats
    keys: Floats
    scale: float
    visible: Array | None


class _Reached(Exception):
    """Ends a forward pass at the wanted layer, since the later ones cannot change its keys."""


# The head that this thread is reading, and a count down of the layers before it.
_reading: ContextVar[tuple[int, Iterator[int]]] = ContextVar("reading")


def _intercept(module: Any, query: Any, key: Any, value: Any, mask: Any, **options: Any) -> Any:
    """Stands in for a model's attention function, on tensors (batch, heads, length, dim)."""
    head, layers_left = _reading.get()
    if next(layers_left):
        return sdpa_attention_forward(module, query, key, value, mask, **options)
    keys = key[:, head * key.shape[1] // query.shape[1]]  # several heads may share their keys
    scale = options.get("scaling") or query.shape[-1] ** -0.5
    # The mask counts as yes or no, so that a bias inside it does not pass for q·k.
    visible = None if mask is None else (mask[:, 0] > torch.finfo(mask.dtype).min / 2).numpy()
    raise _Reached(Inputs(query[:, head].numpy(), keys.numpy(), scale, visible))


transformers.AttentionInterface.register("wordkin", _intercept)
transformers.AttentionMaskInterface.register("wordkin", eager_mask)


class Head:
    """One attention head of a model, which is a name on the Hub or a folder."""

    looks_ahead = True
    """Whether a token's key can depend on the tokens after it."""

    def __init__(self, model: str, layer: int, head: int) -> None:
        self._name = model
        config = self._load(transformers.AutoConfig)
        layers = getattr(config, "num_hidden_layers", None)
        heads = getattr(config, "num_attention_heads", None)
        self._architecture = config.model_type
        if config.is_encoder_decoder or not (isinstance(layers, int) and isinstance(heads, int)):
            raise self._refusal("it is not a single stack of self-attention layers")
        self.layer = check_integer(f"layer of {model}", layer, least=0, most=layers - 1)
        self.head = check_integer(f"head of {model}", head, least=0, most=heads - 1)
        self.tokenizer = self._load(transformers.AutoTokenizer)
        if not self.tokenizer.is_fast:
            raise self._refusal("its tokenizer cannot cut a text into passages")
        positions = getattr(config, "max_position_embeddings", self.tokenizer.model_max_length)
        self.max_length = min(positions, self.tokenizer.model_max_length)
        # Only safetensors: the older format is a pickle.
        self._model, report = self._load(
            transformers.AutoModel,
            use_safetensors=True,
            dtype=torch.float32,
            attn_implementation="eager",
            output_loading_info=True,
        )
        if missing := sorted(key for key in report["missing_keys"] if "pooler" not in key):
            raise self._refusal(f"its files lack weights such as {missing[0]}")

    def verify(self, passages: Sequence[Ints]) -> None:
        """Refuse the model unless the captured queries and keys give its own weights.

        The first passage must be the longest. The check also settles `looks_ahead`.
        """
        passages = [ids[:_CHECKED_TOKENS] for ids in passages]
        queries, keys, scale, visible = self.inputs(passages)
        attentions = self._forward(passages, "eager", output_attentions=True).get("attentions")
        if not attentions or len(attentions) <= self.layer:
            raise self._refusal("it does not report attention weights to check against")
        own = attentions[self.layer][:, self.head].numpy()
        rebuilt = attend(queries, keys, keys, scale=scale, mask=visible).weights
        gap = max(np.abs(own - rebuilt)[row, : len(ids)].max() for row, ids in enumerate(passages))
        if not gap <= _TOLERANCE:
            raise self._refusal(
                f"its queries and keys do not give its attention weights (off by {gap:.2g})"
            )
        self.looks_ahead = any(layer[0].triu(1).any() for layer in attentions)

    def inputs(self, passages: Sequence[Ints]) -> Inputs:
        """Queries and keys (passages, longest, dim), after any rotation by position."""
        token = _reading.set((self.head, iter(range(self.layer, -1, -1))))
        try:
            self._forward(passages, "wordkin")
        except _Reached as reached:
            return reached.args[0]
        finally:
            _reading.reset(token)
        raise self._refusal("its attention is not a plain softmax of queries against keys")

    def _forward(self, passages: Sequence[Ints], attention: str, **options: Any) -> Any:
        lengths = np.array(list(map(len, passages)))
        real = np.arange(lengths.max()) < lengths[:, None]
        ids = np.full(real.shape, self.tokenizer.pad_token_id or 0)
        ids[real] = np.concatenate(passages)
        mask = torch.from_numpy(real).long()
        try:
            self._model.set_attn_implementation(attention)
            with torch.inference_mode():
                return self._model(input_ids=torch.from_numpy(ids), attention_mask=mask, **options)
        except (ValueError, TypeError, IndexError, RuntimeError) as error:
            raise self._refusal(
                f"it does not run with plain attention ({_first_line(error)})"
            ) from error

    def _load(self, kind: Any, **options: Any) -> Any:
        try:
            return kind.from_pretrained(self._name, trust_remote_code=False, **options)
        except Exception as error:  # the Hub, the disk and each file format have their own
            raise WordkinError(
                f"Cannot load the model {self._name!r}. Give a name on the Hugging Face Hub or a "
                f"folder, with weights in safetensors. The reason given: {_first_line(error)}"
            ) from error

    def _refusal(self, reason: str) -> WordkinError:
        return WordkinError(
            f"Cannot probe {self._name} (architecture {self._architecture}): {reason}. "
            "Models like GPT-2, BERT and Llama work."
        )


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0]


@contextmanager
def quietly(threads: int) -> Iterator[None]:
    """Run models on this many threads, without transformers' reports on loading them."""
    logging = transformers.logging
    level, bars, before = (
        logging.get_verbosity(),
        logging.is_progress_bar_enabled(),
        torch.get_num_threads(),
    )
    logging.set_verbosity_error()
    if not sys.stderr.isatty():
        logging.disable_progress_bar()
    torch.set_num_threads(threads)
    try:
        yield
    finally:
        logging.set_verbosity(level)
        if bars:
            logging.enable_progress_bar()
        torch.set_num_threads(before)
