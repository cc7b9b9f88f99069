"""Run fpm-sql beside its peers, check that all agree, and print the tables as Markdown."""

import argparse
import platform
import tempfile
from collections.abc import Callable, Iterable
from functools import partial
from importlib.metadata import version
from multiprocessing import cpu_count
from pathlib import Path

import business_suites as business
import mining_suites as mining
import process_suites as process
from measuring import Race
from tables import Row, Target, draw_chart, print_table, verdicts
from workloads import Workload, build


def _races(
    row_of: Callable[[Race], Row], database: Path, workloads: list[Workload]
) -> Iterable[Row]:
    for workload in workloads:
        yield {"Data, minimum count": str(workload), **row_of(Race(database, workload))}


def _on_server(name: str, database: Path, workloads: list[Workload]) -> Iterable[Row]:
    from servers_suite import postgres_rows, spark_rows

    rows = postgres_rows if name == "postgres" else partial(spark_rows, master="local[2]")
    return rows(database, workloads)


def _files(data: Path) -> Iterable[Row]:
    from files_suite import file_rows

    return file_rows(data)


_RACES = {
    "peers": ([*mining.PUBLIC, mining.LARGE], mining.peers),
    "shapes": (mining.SHAPES, mining.peers),
    "expert": ([*mining.PUBLIC, mining.LARGE], mining.expert),
    "kinds": (mining.KINDS + mining.SINGLE_RULES, mining.against_pyfim),
    "rules": (mining.RULES, mining.rules),
    "pairs": (mining.PAIRS, mining.pairs),
    "sql": (mining.DENSE + mining.SPARSE, mining.sql),
    "thresholds": (mining.PUBLIC, mining.thresholds),
    "groups": (business.GROUPS, business.groups),
    "worth": (business.WORTH, business.worth),
    "recommend": (business.RECOMMENDING, business.recommending),
    "threads": ([mining.LARGE], mining.threads),
    "scale": (mining.SCALE, mining.scale),
    "limited": (process.LIMITED, process.limited),
}
_SERVERS = {
    "postgres": [("T10I4D100K", 100), ("connect", 1000), ("generated_5M_1000", 500)],
    "spark": [("chess", 1598), ("mushroom", 407), ("retail", 9), ("generated_5M_1000", 1000)],
}
ON_TABLES = {name: (own, partial(_races, row)) for name, (own, row) in _RACES.items()} | {
    name: ([Workload(*pair) for pair in own], partial(_on_server, name))
    for name, own in _SERVERS.items()
}
ON_FILES = {
    "process": process.processes,
    "help": process.help_times,
    "backtest": business.backtests,
    "files": _files,
}
_PEERS = "PyFIM and rusket"
TARGETS = [
    Target("All itemsets", _PEERS, "peers", "Speed", 3, 5),
    Target("Other shapes", _PEERS, "shapes", "Speed", 2),
    Target("All itemsets", "an expert's rusket", "expert", "Speed", 1, 2),
    Target("Closed itemsets", "PyFIM", "kinds", "Speed", 2, rows=slice(6)),
    Target("Maximal itemsets", "PyFIM", "kinds", "Speed", 2, rows=slice(6, 12)),
    Target("Rules with one consequent", "PyFIM", "kinds", "Speed", 2, rows=slice(12, None)),
    Target("All rules", "rusket and mlxtend", "rules", "Speed", 20),
    Target("Pairs", "fastapriori", "pairs", "Over fastapriori", 2),
    Target("Pairs", "a self-join", "pairs", "Over the self-join", 5),
    Target("SQL algorithms, dense", "mlxtend", "sql", "Speed", 2, rows=slice(2)),
    Target("SQL algorithms, sparse", "mlxtend", "sql", "Speed", 20, rows=slice(2, None)),
    Target("1,000 groups", "a loop with PyFIM", "groups", "Speed", 10),
    Target("Value and customers", "a join", "worth", "Speed", 5),
    Target("Scoring baskets", "a Python loop", "recommend", "Speed", 5),
    Target("A whole process", "a script with mlxtend", "process", "Speed", 3),
    Target("Memory on 26M lines", _PEERS, "peers", "Memory", 2, rows=slice(6, None)),
    Target("Two threads", "one", "threads", "Speed", 1.7),
    Target("`auto`", "the best algorithm", "sql", "auto over the best", -1.2),
    Target("`--top 1000`", "a known threshold", "thresholds", "--top 1000 over known", -2),
    Target("The automatic threshold", "a known one", "thresholds", "Automatic over known", -2),
    Target("One basket's suggestions", "`SELECT 1`", "recommend", "One basket over the query", -5),
    Target("`--help`", "`import typer`", "help", "Time over typer", -2.5),
]


def main() -> None:
    suites = [*ON_TABLES, *ON_FILES]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the public data; see docs/benchmarks.md")
    parser.add_argument("--suite", choices=suites, nargs="+", default=suites, help="default: all")
    parser.add_argument("--only", nargs="+", metavar="TABLE", help="default: all")
    parser.add_argument("--database", type=Path, help="keep the tables here, for another run")
    parser.add_argument("--chart", type=Path, help="draw the ratios in this .png file")
    arguments = parser.parse_args()

    packages = ("duckdb", "numba", "pyfim", "rusket", "mlxtend", "fastapriori")
    print(f"{cpu_count()} cores, Python {platform.python_version()}, ", end="")
    print(", ".join(f"{package} {version(package)}" for package in packages))
    results = {}
    with tempfile.TemporaryDirectory() as folder:
        database = arguments.database or Path(folder, "workloads.duckdb")
        for suite in arguments.suite:
            print(f"\n## {suite}")
            if suite in ON_FILES:
                results[suite] = print_table(ON_FILES[suite](arguments.data))
                continue
            workloads, rows_of = ON_TABLES[suite]
            workloads = [w for w in workloads if w.table in (arguments.only or [w.table])]
            build(database, arguments.data, {workload.table for workload in workloads})
            results[suite] = print_table(rows_of(database, workloads))
    if not arguments.only and any(target.suite in results for target in TARGETS):
        print("\n## targets")
        print_table(verdicts(TARGETS, results))
    if arguments.chart:
        draw_chart(TARGETS, results, arguments.chart)


if __name__ == "__main__":
    main()
