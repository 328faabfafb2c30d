import json

import numpy as np
import pytest
from matplotlib import pyplot

import wordkin
from wordkin.attention import gaussian_keys, probe, simulate
from wordkin.plot.attention import attention_cloud, attention_overview, attention_weights
from wordkin.plot.figures import save_picture


def test_simulate_tells_the_whole_story(cli, tmp_path):
    status, out, _ = cli("attention", "simulate", "-o", tmp_path / "story.png")
    conclusions = [line for line in out.splitlines() if "selection fails" in line]
    endings = ["is on target.", "takes another's weight.", "take a target's weight."]
    assert status == 0
    assert all(map(str.endswith, conclusions, endings))
    assert len(conclusions) == 3
    assert "0.4607" in out
    assert (tmp_path / "story.png").read_bytes().startswith(b"\x89PNG")


def test_simulate_one_case_as_json(cli):
    options = "--heads 2 --stretch 0.5 --beta 10 --alpha 0 --draws 500 --seed 4 --json"
    (case,) = json.loads(cli("attention", "simulate", *options.split()).out)
    expected = simulate(heads=2, stretch=0.5, beta=10, alpha=0, draws=500, seed=4).failure
    assert case["table"][-1] == {"quantity": "failure rate", **expected._asdict()}


def test_probe_trains_vectors_or_takes_them(cli, text_file, tmp_path):
    command = ["attention", "probe", text_file, "drum", "fish", "--against", "loan", "--draws", 200]
    status, out, _ = cli(*command)
    assert status == 0
    assert "not what the model does" in out
    wordkin.train(text_file, dim=3).save(tmp_path / "v.wk")
    found = json.loads(cli(*command, "--vectors", tmp_path / "v.wk", "--json").out)
    assert [row["token"] for row in found["tokens"]] == ["drum", "fish", "loan"]
    assert found["heads"][1]["error"] < 0.05


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("simulate --dim 3", "orthonormal means"),
        ("simulate --heads 0", "heads"),
        ("simulate -o story.txt", ".png, .svg or .pdf"),
        ("probe text.txt drum --layer 1", "together"),
        ("probe text.txt drumm -o probe.png", "Did you mean 'drum'"),
        ("probe text.txt drum --vectors v.svg -o v.svg", "also an input"),
    ],
)
def test_bad_input(cli, text_file, monkeypatch, arguments, message):
    monkeypatch.chdir(text_file.parent)
    text_file.with_name("v.svg").write_text("drum 1 2\n")
    status, out, err = cli("attention", *arguments.split())
    assert (status, out) == (2, "")
    assert message in err
    assert {path.name for path in text_file.parent.iterdir()} == {"text.txt", "v.svg"}


def test_the_figures_show_the_weights():
    coin = simulate(beta=1e9, alpha=0, stretch=0.5, draws=400)
    cloud, heat = attention_cloud(coin), attention_weights(coin)
    discs = cloud.collections[0]
    assert np.allclose(discs.get_offsets(), [[1, 0], [0, 0]])
    assert discs.get_sizes()[1] / discs.get_sizes().sum() == pytest.approx(coin.mean.value[0])
    assert np.array_equal(heat.images[0].get_array(), coin.weights[:40].T)
    pyplot.close("all")


def test_awkward_names_and_a_single_target_are_drawn(tmp_path):
    keys = gaussian_keys(np.eye(3), 0.1, names=["$a_$", "\n", "x" * 500])
    panels = attention_overview(probe(keys, "$a_$", draws=50))
    assert {label.get_text() for label in panels["weights 0"].get_yticklabels()} == {
        "$a_$",
        "\\n",
        "x" * 15 + "…",
    }
    save_picture(panels["errors"], tmp_path / "a.svg")
