"""Run benchmark suites: ``python -m benchmarks SUITE[.PART]... --data FOLDER``."""

import argparse
import importlib
import pkgutil
import tempfile
from pathlib import Path

from benchmarks import suites
from benchmarks.data import Data
from benchmarks.harness import describe_machine


def main() -> None:
    names = [module.name for module in pkgutil.iter_modules(suites.__path__)]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="+", metavar="SUITE[.PART]", help=", ".join(names))
    parser.add_argument("--data", type=Path, required=True, help="see docs/benchmarks.md")
    parser.add_argument("--corpus", default="wiki-17m", help="a name under DATA/corpora")
    parser.add_argument("--work", type=Path, help="keep prepared inputs here between runs")
    parser.add_argument("--no-peers", action="store_true", help="in surface and shapes")
    args = parser.parse_args()

    print(describe_machine(), flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        data = Data(args.data, args.work or Path(scratch), args.corpus, not args.no_peers)
        data.work.mkdir(parents=True, exist_ok=True)
        for choice in args.suites:
            name, _, part = choice.partition(".")
            parts = importlib.import_module(f"benchmarks.suites.{name}").PARTS
            for run in parts:
                if part in ("", run.__name__):
                    run(data)


if __name__ == "__main__":
    main()
