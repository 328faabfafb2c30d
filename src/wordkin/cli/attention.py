"""``wordkin attention``."""

import math
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option, Typer

from wordkin.cli.options import AsJson, Seed, ThreadCount
from wordkin.cli.printing import print_frame, print_json, print_table, say
from wordkin.cli.reading import checked_output, source_of, with_reading_options
from wordkin.runtime.errors import WordkinError

if TYPE_CHECKING:
    from wordkin.attention import Probe, Simulation

commands = Typer(
    help="Can an attention head select these tokens, and if not, why?", no_args_is_help=True
)

Picture = Annotated[
    Path | None, Option("--output", "-o", help="Save the figures as a .png, .svg or .pdf.")
]
Draws = Annotated[int, Option(min=1, help="How many sets of keys to draw.")]

_STORY = {
    "Equal keys, one head": {"stretch": 0.0, "heads": 1},
    "Key a stretched, one head": {"stretch": 0.5, "heads": 1},
    "Key a stretched, two heads": {"stretch": 0.5, "heads": 2},
}
_SHOWN_RIVALS = 5


@commands.command()
def simulate(
    n: Annotated[int, Option("--n", "-n", help="How many keys there are.")] = 10,
    heads: Annotated[int | None, Option(help="How many heads share the work.")] = None,
    stretch: Annotated[float | None, Option(help="The variance of key a's length.")] = None,
    beta: Annotated[float, Option(help="The length of the queries.")] = 50.0,
    alpha: Annotated[float, Option(help="Every key's variance in each direction.")] = 1e-6,
    dim: Annotated[int | None, Option(help="The keys' dimension.", show_default="n")] = None,
    draws: Draws = 100_000,
    seed: Seed = 0,
    threads: ThreadCount = None,
    output: Picture = None,
    as_json: AsJson = False,
) -> None:
    """See why two heads beat one at averaging two values.

    Without --heads and --stretch it tells the whole story: equal keys, then one key of uncertain
    length, then two heads. With either, it runs that one case.
    """
    from wordkin import attention

    _check_picture(output, [])
    cases: dict[str, dict[str, Any]] = _STORY
    if heads is not None or stretch is not None:
        heads, stretch = 1 if heads is None else heads, stretch or 0.0
        cases = {f"Stretch {stretch:g}, heads {heads}": {"stretch": stretch, "heads": heads}}
    shared: dict[str, Any] = {"n": n, "alpha": alpha, "dim": dim}
    simulations = {
        title: attention.simulate(
            **shared, **case, beta=beta, draws=draws, seed=seed, threads=threads
        )
        for title, case in cases.items()
    }
    if output:
        keys = list(simulations.values())[-1].keys
        _save(
            output,
            attention.probe(keys, [0, 1], method="sum", seed=seed, threads=threads),
            simulations,
        )
    if as_json:
        print_json(
            [
                {"title": title, **shared, **cases[title], "beta": beta, "draws": draws}
                | {"table": one.table().to_dict("records"), "conclusion": one.conclusion}
                for title, one in simulations.items()
            ]
        )
        return
    say(
        f"Wanted: half of value a and half of value b, from {n} keys. β = {beta:g}, α = {alpha:g}.",
        result=True,
    )
    for title, one in simulations.items():
        columns = ["", "simulated", "95% interval", "closed form", "as β grows"]
        rows = [
            [name, _figure(value), _interval(low, high), *map(_figure, theory)]
            for name, value, low, high, *theory in one.table().itertuples(index=False)
        ]
        print_table(columns, rows, title=f"\n{title}")
        say(one.conclusion, result=True)


@commands.command()
@with_reading_options
def probe(
    source: Annotated[str, Argument(metavar="INPUT", help="A file, folder or glob of text.")],
    targets: Annotated[list[str], Argument(metavar="WORD...", help="The tokens to select.")],
    reading: dict[str, Any],
    model: Annotated[
        str | None, Option(help="Take keys from this Hugging Face model: a name or a folder.")
    ] = None,
    layer: Annotated[int | None, Option(help="The model's layer, from 0.")] = None,
    head: Annotated[int | None, Option(help="The head in that layer, from 0.")] = None,
    vectors: Annotated[
        Path | None, Option(help="Make keys from these word vectors.", show_default="train some")
    ] = None,
    rivals: Annotated[int, Option(help="How many of the commonest tokens compete.")] = 14,
    against: Annotated[
        list[str] | None, Option(metavar="WORD", help="A rival, in place of those. Repeat it.")
    ] = None,
    heads: Annotated[
        int | None,
        Option(min=1, help="Compare one head with this many.", show_default="one per word"),
    ] = None,
    method: Annotated[Literal["pinv", "sum"], Option(help="How to design the queries.")] = "pinv",
    min_count: Annotated[int, Option(help="The fewest occurrences that a token needs.")] = 30,
    draws: Draws = 5_000,
    seed: Seed = 0,
    threads: ThreadCount = None,
    output: Picture = None,
    as_json: AsJson = False,
) -> None:
    """Test whether a head could select these words, on real keys.

    The keys come from one head of a model, or from word vectors, where each occurrence of a word
    is keyed by the words around it.
    """
    import wordkin
    from wordkin import attention
    from wordkin.attention.probing import CAVEAT
    from wordkin.vectors.loading import load_vectors

    if len({model is None, layer is None, head is None}) > 1 or (model and vectors):
        raise WordkinError("Give --model, --layer and --head together, and without --vectors.")
    _check_picture(output, [source, *([str(vectors)] if vectors else [])])
    shared: dict[str, Any] = {"seed": seed, "threads": threads}
    choice = {"rivals": against or rivals, "min_count": min_count, **shared}
    trial = {"heads": heads, "method": method, "draws": draws, **shared}
    text = source_of([source])
    if model is not None and layer is not None and head is not None:
        keys = attention.model_keys(
            text, model, targets, layer=layer, head=head, **choice, **reading
        )
    elif vectors:
        keys = attention.context_keys(text, load_vectors(vectors), targets, **choice, **reading)
    else:
        corpus = wordkin.read(text, threads=threads, **reading)
        keys = attention.context_keys(corpus, wordkin.train(corpus, **shared), targets, **choice)
    found = attention.probe(keys, targets, **trial)
    if output:
        _save(output, found)
    if as_json:
        tables = {"heads": found.table(), "tokens": found.tokens(), "curve": found.curve}
        print_json(
            {name: table.to_dict("records") for name, table in tables.items()}
            | {
                "uniform_error": found.uniform_error,
                "conclusion": found.conclusion,
                "caveat": CAVEAT,
            }
        )
        return
    _print_probe(found, len(targets) + _SHOWN_RIVALS)
    say(f"\n{found.conclusion}\n{CAVEAT}", result=True)


def _print_probe(found: "Probe", shown: int) -> None:
    rows = [
        [
            heads,
            f"{one.beta:.3g}",
            _figure(one.error.value),
            _interval(*one.error[1:3]),
            _figure(one.failure.value),
            _interval(*one.failure[1:3]),
        ]
        for heads, one in found.simulations.items()
    ]
    columns = ["heads", "β", "error", "95% interval", "failure rate", "95% interval"]
    print_table(columns, rows, title=f"Selecting among {len(found.keys)} tokens, on held-out keys")
    names = {"occurrences": "keys", "along_mean": "along mean", "along_centred_mean": "if centred"}
    names |= {f"weight_{heads}": one.label for heads, one in found.simulations.items()}
    tokens = found.tokens().head(shown).rename(columns=names)
    print_frame(tokens, as_json=False, title="\nEach token's mean weight, and how its key varies")


def _figure(value: float) -> str:
    return "–" if math.isnan(value) else f"{value:z.4f}"


def _interval(low: float, high: float) -> str:
    return f"{_figure(low)} to {_figure(high)}"


def _check_picture(output: Path | None, inputs: list[str]) -> None:
    if output:
        from wordkin.plot.figures import check_picture

        checked_output(check_picture(output), inputs)


def _save(output: Path, found: "Probe", simulations: "dict[str, Simulation] | None" = None) -> None:
    from wordkin.plot.attention import attention_overview
    from wordkin.plot.figures import save_picture

    save_picture(attention_overview(found, simulations), output)
    say(f"Saved {output}.")
