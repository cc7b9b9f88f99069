"""Whole processes: the command beside a script, and the command under a memory limit."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import pyarrow.parquet as pq
from measuring import Race, fingerprint, load_kernels, timed
from tables import Ratio, Row
from workloads import Workload

LIMITED = [Workload("generated_10M_1000", 5000), Workload("generated_100M_1000", 50_000)]
_COMMAND = str(Path(sys.executable).with_name("fpm-sql"))
_MLXTEND = """
import csv, sys
import pandas as pd
from mlxtend.frequent_patterns import association_rules, fpgrowth
from mlxtend.preprocessing import TransactionEncoder

baskets = [[cell.strip() for cell in row] for row in csv.reader(open(sys.argv[1]))]
encoder = TransactionEncoder()
matrix = pd.DataFrame(encoder.fit(baskets).transform(baskets), columns=encoder.columns_)
itemsets = fpgrowth(matrix, min_support=float(sys.argv[2]), use_colnames=True)
association_rules(itemsets, len(matrix), min_threshold=0.25 - 1e-9).to_csv(sys.stdout, index=False)
"""


def processes(data: Path) -> Iterator[Row]:
    load_kernels()
    groceries = str(data / "shops/groceries.csv")
    for support in ("0.006", "0.001"):
        flags = ["--min-support", support, "--min-confidence", "0.25", "--format", "csv"]
        ours, our_rows = _timed([_COMMAND, "rules", groceries, *flags])
        theirs, their_rows = _timed([sys.executable, "-c", _MLXTEND, groceries, support])
        if our_rows != their_rows:
            sys.exit(
                f"Groceries at {support}: mlxtend has {their_rows} lines, and fpm-sql {our_rows}"
            )
        times = {"fpm-sql": f"{ours:.2f} s", "Peer": f"{theirs:.2f} s (mlxtend)"}
        yield {"Job": f"Groceries at {support}, to rules", **times, "Speed": Ratio(theirs / ours)}


def help_times(data: Path) -> Iterator[Row]:
    ours, theirs = (
        _timed(c)[0] for c in ([_COMMAND, "--help"], [sys.executable, "-c", "import typer"])
    )
    times = {"fpm-sql --help": f"{ours:.3f} s", "import typer": f"{theirs:.3f} s"}
    yield {**times, "Time over typer": Ratio(ours / theirs)}


def limited(race: Race) -> Row:
    load_kernels()
    row: Row = {}
    answers = set()
    for algorithm in ("fp-growth", "apriori", "fpma-ss"):
        with tempfile.TemporaryDirectory() as folder:
            output = Path(folder, "found.parquet")
            source = [
                race.database,
                "--table",
                race.workload.table,
                "--basket",
                "basket",
                "--item",
                "item",
            ]
            search = ["--min-count", race.workload.min_count, "--algorithm", algorithm]
            flags = [*source, *search, "--memory-limit", "2GB", "--output", output, "--quiet"]
            row[algorithm] = _time_and_peak([_COMMAND, "itemsets", *map(str, flags)])
            answers.add(fingerprint(pq.read_table(output)))
    if len(answers) > 1:
        sys.exit(f"{race.workload}: the algorithms disagree")
    return {"Itemsets": f"{answers.pop()[0]:,}", **row}


def _timed(command: list[str]) -> tuple[float, int]:
    """The time, and the lines printed."""
    seconds, done = timed(lambda: subprocess.run(command, capture_output=True, check=True))
    return seconds, done.stdout.count(b"\n")


def _time_and_peak(command: list[str]) -> str:
    # On Linux, a child's peak starts at its parent's, so a small process stands between.
    between = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True); "
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    started = time.perf_counter()
    peak = int(subprocess.check_output([sys.executable, "-c", between, *command]))
    megabytes = peak / (2**20 if sys.platform == "darwin" else 1024)
    return f"{time.perf_counter() - started:.1f} s, {megabytes:,.0f} MB"
