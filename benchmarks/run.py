"""Run fpm-sql beside its peers, check that all agree, and print the table as Markdown."""

import argparse
import math
import platform
import sys
import tempfile
from collections.abc import Callable, Iterable
from functools import partial
from importlib.metadata import version
from multiprocessing import TimeoutError, cpu_count
from pathlib import Path

from files_suite import file_rows
from measuring import Measurement, measure
from servers_suite import postgres_rows, spark_rows
from workloads import Workload, build

Best = Callable[..., Measurement]
Row = dict[str, str]

PEERS = [
    Workload("chess", 1598, 1_272_932),
    Workload("mushroom", 407, 3_755_511),
    Workload("connect", 54046, 533_975),
    Workload("retail", 9, 240_852),
    Workload("T10I4D100K", 20, 129_875),
    Workload("online_retail", 130, 7_538),
    Workload("generated_26M_1000", 400),
]
SQL = [
    Workload("chess", 2238, 48_731),
    Workload("mushroom", 1625, 53_583),
    Workload("retail", 89, 7_589),
    Workload("T10I4D100K", 100, 27_532),
]
SCALE = [
    Workload("generated_1M_1000", 50),
    Workload("generated_10M_1000", 500),
    Workload("generated_26M_1000", 1300),
    Workload("generated_10M_10000", 50),
    Workload("generated_10M_100000", 5),
    Workload("generated_10M_1000", 500, threads=1),
]
POSTGRES = [
    Workload("T10I4D100K", 100),
    Workload("connect", 1000),
    Workload("generated_5M_1000", 500),
]
SPARK = [
    Workload("chess", 1598),
    Workload("mushroom", 407),
    Workload("retail", 9),
    Workload("generated_5M_1000", 1000),
]


def peers_row(best: Best) -> Row:
    ours = best("ours", "auto")
    pyfim = best("pyfim", "fpgrowth", "eclat")
    rusket = best("rusket", "fpgrowth", "eclat")
    return {
        "Itemsets": f"{ours.itemsets:,}",
        "fpm-sql": _time_and_memory(ours),
        "PyFIM": f"{_time_and_memory(pyfim)} ({pyfim.method})",
        "rusket": f"{_time_and_memory(rusket)} ({rusket.method})",
        "Faster peer / fpm-sql": f"**{min(pyfim.seconds, rusket.seconds) / ours.seconds:.1f}x**",
    }


def sql_row(best: Best) -> Row:
    row = {}
    for algorithm, name in (("apriori", "Apriori"), ("fpma-ss", "FPMA-SS")):
        live, script = best("ours", algorithm).seconds, best("script", algorithm).seconds
        row |= {name: f"{live:.2f} s", f"{name} script": f"{script:.2f} s ({script / live:.2f}x)"}
    macro, mlxtend = best("macro", "apriori").seconds, best("mlxtend", "fpgrowth").seconds
    ratio = f"**{mlxtend / macro:.1f}x**"
    return row | {
        "Macro": f"{macro:.2f} s",
        "mlxtend": f"{mlxtend:.2f} s",
        "mlxtend / macro": ratio,
    }


def scale_row(best: Best) -> Row:
    ours = best("ours", "auto")
    return {"Itemsets": f"{ours.itemsets:,}", "fpm-sql": _time_and_memory(ours)}


def _rows(
    row_of: Callable[[Best], Row], database: Path, workloads: list[Workload]
) -> Iterable[Row]:
    for workload in workloads:
        best = partial(_best, database, workload, set())
        yield {"Data, minimum count": str(workload), **row_of(best)}


SUITES = {
    "peers": (PEERS, partial(_rows, peers_row)),
    "sql": (SQL, partial(_rows, sql_row)),
    "scale": (SCALE, partial(_rows, scale_row)),
    "postgres": (POSTGRES, postgres_rows),
    "spark": (SPARK, partial(spark_rows, master="local[2]")),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the public data; see docs/benchmarks.md")
    parser.add_argument("--suite", choices=[*SUITES, "files"], action="append", help="default: all")
    parser.add_argument("--only", action="append", metavar="TABLE", help="default: all")
    parser.add_argument("--database", type=Path, help="keep the tables here, for another run")
    arguments = parser.parse_args()

    packages = ("duckdb", "numba", "pyfim", "rusket", "mlxtend")
    print(f"{cpu_count()} cores, Python {platform.python_version()}, ", end="")
    print(", ".join(f"{package} {version(package)}" for package in packages))
    with tempfile.TemporaryDirectory() as folder:
        database = arguments.database or Path(folder, "workloads.duckdb")
        for suite in arguments.suite or [*SUITES, "files"]:
            if suite == "files":
                _print_table(file_rows(arguments.data))
                continue
            workloads, rows_of = SUITES[suite]
            workloads = [w for w in workloads if w.table in (arguments.only or [w.table])]
            build(database, arguments.data, {workload.table for workload in workloads})
            _print_table(rows_of(database, workloads))


def _best(
    database: Path, workload: Workload, answers: set[tuple[int, int]], contender: str, *methods: str
) -> Measurement:
    """A contender's quickest method. Each must give the answer that all before it gave."""
    finished = []
    for method in methods:
        try:
            to_beat = min((run.seconds for run in finished), default=math.inf)
            run = measure(database, workload, contender, method, to_beat)
        except TimeoutError:
            print(f"{workload}: {contender} {method} was too slow to be the best", file=sys.stderr)
            continue
        answers.add((run.itemsets, run.fingerprint))
        if len(answers) > 1 or workload.known_itemsets not in (None, run.itemsets):
            sys.exit(f"{workload}: {contender} {method} disagrees, with {run.itemsets:,} itemsets")
        finished.append(run)
    return min(finished, key=lambda run: run.seconds)


def _time_and_memory(run: Measurement) -> str:
    return f"{run.seconds:.3f} s, {run.peak_megabytes:,.0f} MB"


def _print_table(rows: Iterable[Row]) -> None:
    for at, row in enumerate(rows):
        if at == 0:
            print(f"\n| {' | '.join(row)} |\n|{'---|' * len(row)}")
        print(f"| {' | '.join(row.values())} |", flush=True)


if __name__ == "__main__":
    main()
