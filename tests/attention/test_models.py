import numpy as np
import pytest
from numpy.testing import assert_allclose

from wordkin import UnknownWordError, WordkinError
from wordkin.attention import model_keys, models, probe

torch = pytest.importorskip("torch", reason="needs the hf extra")
transformers = pytest.importorskip("transformers", reason="needs the hf extra")

SMALL = {"vocab_size": 32, "hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 4}
GROUPED = SMALL | {"intermediate_size": 8, "head_dim": 4, "num_key_value_heads": 2}


@pytest.fixture
def tiny(lines, tmp_path):
    """Save a random model of some architecture, with a tokenizer for the lines."""
    from tokenizers import Tokenizer, pre_tokenizers
    from tokenizers.models import WordLevel

    words = ["[UNK]", *sorted(set(" ".join(lines).split()))]
    splitter = Tokenizer(WordLevel({word: i for i, word in enumerate(words)}, "[UNK]"))
    splitter.pre_tokenizer = pre_tokenizers.Whitespace()

    def save(architecture, **settings):
        torch.manual_seed(0)
        config = transformers.AutoConfig.for_model(architecture, initializer_range=0.5, **settings)
        transformers.AutoModel.from_config(config).save_pretrained(tmp_path)
        tokenizer = transformers.PreTrainedTokenizerFast(
            tokenizer_object=splitter, unk_token="[UNK]"
        )
        tokenizer.save_pretrained(tmp_path)
        return tmp_path

    return save


def assert_keys_are(keys, name, token, lines, keys_of):
    """Compare with running the model on each whole line, alone."""
    tokenizer, expected = transformers.AutoTokenizer.from_pretrained(name), []
    for line in lines:
        ids = tokenizer(line, return_tensors="pt")["input_ids"]
        with torch.inference_mode():
            expected += keys_of(ids)[1:][
                ids[0, 1:] == tokenizer.convert_tokens_to_ids(token)
            ].tolist()
    assert_allclose(np.sort(keys.samples[0], axis=0), np.sort(expected, axis=0), atol=1e-3)


@pytest.mark.parametrize(
    ("name", "token", "projection", "columns"),
    [
        ("distilbert/distilgpt2", "Ġbank", "h.1.attn.c_attn", slice(768 + 192, 768 + 256)),
        (
            "distilbert/distilbert-base-uncased",
            "bank",
            "transformer.layer.1.attention.k_lin",
            slice(192, 256),
        ),
    ],
)
def test_real_models(lines, name, token, projection, columns):
    try:
        model = transformers.AutoModel.from_pretrained(name)
    except OSError:
        pytest.skip(f"{name} cannot be downloaded")
    lines, seen = [line for line in lines if "bank" in line][:12], []
    model.get_submodule(projection).register_forward_hook(lambda _, __, out: seen.append(out))

    def keys_of(ids):
        model(ids)
        return seen.pop()[0, :, columns]

    keys = model_keys(lines, name, "bank", layer=1, head=3, rivals=3, min_count=3)
    assert_keys_are(keys, name, token, lines, keys_of)
    assert set(keys.names) <= set(" ".join(lines).split())
    found = probe(keys, "bank", draws=100)
    assert found.best.error.value < found.uniform_error
    with pytest.raises(UnknownWordError, match=r"not one token.*reads it as '"):
        model_keys(lines, name, "bankfishdrum", layer=0, head=0)


def test_rotated_keys_that_heads_share(lines, tiny):
    folder, lines = tiny("llama", **GROUPED), lines[:30]
    model = transformers.AutoModel.from_pretrained(folder)
    keys = model_keys(lines, folder, "bank", layer=1, head=2, min_count=3)
    assert_keys_are(
        keys, folder, "bank", lines, lambda ids: model(ids).past_key_values.layers[1].keys[0, 1]
    )


def test_a_large_corpus_is_read_until_every_token_has_its_keys(tiny, monkeypatch):
    monkeypatch.setattr(models, "_FIRST_SAMPLE", 30)
    passages, read = models._passages, []
    monkeypatch.setattr(
        models, "_passages", lambda some, *rest: read.append(len(some)) or passages(some, *rest)
    )
    folder, lines = tiny("llama", **GROUPED), ["the bank the"] * 500 + ["", "the fish"] * 4
    options = {"layer": 1, "head": 2, "rivals": 1, "min_count": 3, "max_count": 20}
    assert model_keys(lines, folder, "bank", **options).occurrences == [20, 20]
    assert 20 <= sum(read) < 100
    keys = model_keys(lines, folder, "fish", **options)
    model = transformers.AutoModel.from_pretrained(folder)
    assert_keys_are(
        keys,
        folder,
        "fish",
        ["the fish"] * 4,
        lambda ids: model(ids).past_key_values.layers[1].keys[0, 1],
    )


def test_a_long_document_is_cut_into_passages_and_none_is_lost(tiny):
    keys = model_keys(
        ["the bank " * 100], tiny("llama", **GROUPED), "bank", layer=0, head=0, length=8
    )
    assert keys.occurrences == [100, 75]


@pytest.mark.parametrize(
    ("architecture", "settings", "layer", "reason"),
    [
        (
            "gemma2",
            GROUPED | {"attn_logit_softcapping": 0.1},
            0,
            "do not give its attention weights",
        ),
        ("gemma2", GROUPED | {"attn_logit_softcapping": 0.1}, 1, ""),
        ("bloom", SMALL, 1, "not a plain softmax"),
        ("t5", SMALL | {"d_ff": 8}, 1, "single stack"),
    ],
)
def test_other_kinds_of_attention_are_refused_by_name(
    lines, tiny, architecture, settings, layer, reason
):
    with pytest.raises(WordkinError, match=f"architecture {architecture}.*{reason}"):
        model_keys(
            lines[:30], tiny(architecture, **settings), "bank", layer=layer, head=0, min_count=3
        )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"layer": 2}, "layer of .* at most 1"),
        ({"head": 4}, "head of .* at most 3"),
        ({"head": -1}, "head of .* at least 0"),
        ({"targets": "zebra"}, "not one token"),
        ({"min_count": 299}, "too rare"),
    ],
)
def test_bad_input(lines, tiny, options, message):
    options = {"targets": "drum", "layer": 0, "head": 0} | options
    with pytest.raises(WordkinError, match=message):
        model_keys(lines, tiny("llama", **GROUPED), **options)


def test_a_model_that_cannot_be_had_whole_and_unpickled_is_refused(lines, tiny):
    folder = tiny("llama", **GROUPED)
    weights = transformers.AutoModel.from_pretrained(folder).state_dict()
    transformers.LlamaConfig(**GROUPED | {"num_hidden_layers": 3}).save_pretrained(folder)
    with pytest.raises(WordkinError, match=r"lack weights such as layers\.2"):
        model_keys(lines, folder, "bank", layer=0, head=0)
    torch.save(weights, folder / "pytorch_model.bin")
    (folder / "model.safetensors").unlink()
    for missing in (folder, folder / "nowhere"):
        with pytest.raises(WordkinError, match="Cannot load the model"):
            model_keys(lines, missing, "bank", layer=0, head=0)


def test_the_command(cli, text_file, tiny):
    model = ["--model", tiny("llama", **GROUPED), "--layer", 1, "--head", 0]
    status, out, err = cli("attention", "probe", text_file, "bank", "drum", *model, "--draws", 50)
    assert (status, err) == (0, "")
    assert "not what the model does" in out
