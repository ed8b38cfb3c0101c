"""Prints the exporter's estimates beside the truth. Start it through tests/accuracy/run."""
import argparse
import json
import os
import sys
import tempfile
from pathlib import Path

import patches
import real_cpu
import reboots
import verdicts
from advice import advice
from agreement import agreement
from boot_flags import boot_flags
from cause_reboots import cause_reboots
from causes import causes
from gate import gate
from pool import pool
from published_forecasts import published_forecasts
from same_kernel import same_kernel
from support import ROOT
from thunks import fit, thunk_forecasts, thunk_results, thunks

PARTS = {
    part.__name__: part
    for part in (
        thunks,
        thunk_forecasts,
        fit,
        advice,
        agreement,
        boot_flags,
        published_forecasts,
        reboots.counted,
        reboots.timed,
        real_cpu.boundary,
        real_cpu.patch,
        real_cpu.quiet,
        pool,
        patches.epochs,
        causes,
        cause_reboots,
        same_kernel,
        verdicts.simulated,
    )
}
# This one changes a file in the repository, so it runs only when it is named.
ON_REQUEST = {"thunk_results": thunk_results}

parser = argparse.ArgumentParser(prog="tests/accuracy/run", description=__doc__)
parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS | ON_REQUEST)}")
parser.add_argument("--traces", type=Path, metavar="FOLDER", help="score the verdicts on your own servers' CSV files")
arguments = parser.parse_args()
if arguments.traces:
    folder = Path(os.environ.get("CALLED_FROM", "."), arguments.traces)
    PARTS["traces"] = lambda build, _scratch: verdicts.traces(build, folder)
    PARTS["gate"] = lambda build, _scratch: gate(build, folder)
chosen = arguments.parts or (["traces", "gate"] if arguments.traces else list(PARTS))
PARTS |= ON_REQUEST
if unknown := set(chosen) - set(PARTS):
    parser.error(f"unknown part {unknown.pop()}")

results = ROOT / "build/accuracy"
results.mkdir(exist_ok=True)
misses = 0
for name in chosen:
    with tempfile.TemporaryDirectory() as scratch:
        table, raw = PARTS[name](ROOT / "build", Path(scratch))
    (results / f"{name}.json").write_text(json.dumps(raw, indent=1))
    print(table, flush=True)
    misses += table.misses
sys.exit(1 if misses else 0)
