"""Set up a virtual environment beside this file, then run the demo or the tests in it.

python3 run.py demo
python3 run.py test [PYTEST ARGUMENTS]
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
PYTHON = ROOT / ".venv" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
JOBS = {
    "demo": (".", ["wordkin", "demo"]),
    "test": (".[test]", ["pytest", "--numprocesses", "auto", "--dist", "loadfile"]),
}


def main() -> int:
    if len(sys.argv) < 2 or sys.argv[1] not in JOBS:
        sys.exit(__doc__)
    if sys.version_info < (3, 11):  # noqa: UP036  (this script meets any Python)
        sys.exit("wordkin needs Python 3.11 or newer.")
    requirement, command = JOBS[sys.argv[1]]
    if not PYTHON.exists():
        venv.create(ROOT / ".venv", with_pip=True)
    print("Installing into .venv ...", flush=True)
    install = [PYTHON, "-m", "pip", "install", "--quiet", "--editable", requirement]
    run = [PYTHON, "-m", *command, *sys.argv[2:]]
    return subprocess.call(install, cwd=ROOT) or subprocess.call(run, cwd=ROOT)


if __name__ == "__main__":
    sys.exit(main())
