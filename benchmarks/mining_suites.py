"""A row for each workload: fpm-sql beside its peers, or beside itself."""

from dataclasses import replace
from functools import partial

import contenders as by
import duckdb
from measuring import Measurement, Race, in_turns, load_kernels
from tables import Ratio, Row
from workloads import Workload

PUBLIC = [
    Workload("chess", 1598, 1_272_932),
    Workload("mushroom", 407, 3_755_511),
    Workload("connect", 54046, 533_975),
    Workload("retail", 9, 240_852),
    Workload("T10I4D100K", 20, 129_875),
    Workload("online_retail", 130, 7_538),
]
LARGE = Workload("generated_26M_1000", 400)
SHAPES = [
    Workload("long_baskets", 60),
    Workload("million_items", 10),
    Workload("heavy_skew", 40),
    Workload("text_keys_generated_5M_1000", 200),
    Workload("shuffled_generated_5M_1000", 200),
    Workload("repeated_generated_1M_1000", 50),
]
KINDS = [
    replace(w, task=kind, known_itemsets=None) for kind in ("closed", "maximal") for w in PUBLIC
]
_FOR_RULES = [
    ("chess", 2557, 0.9),
    ("mushroom", 2437, 0.9),
    ("T10I4D100K", 100, 0.5),
    ("online_retail", 100, 0.5),
]
RULES = [Workload(table, at, task="rules", confidence=c) for table, at, c in _FOR_RULES]
SINGLE_RULES = [replace(workload, task="single rules") for workload in RULES]
PAIRS = [
    Workload(table, at, task="pairs")
    for table, at in (
        ("retail", 9),
        ("T10I4D100K", 20),
        ("online_retail", 130),
        ("generated_5M_1000", 200),
    )
]
DENSE = [Workload("chess", 2238, 48_731), Workload("mushroom", 1625, 53_583)]
SPARSE = [Workload("retail", 89, 7_589), Workload("T10I4D100K", 100, 27_532)]
SCALE = [
    Workload("generated_1M_1000", 50),
    Workload("generated_10M_1000", 500),
    Workload("generated_10M_10000", 50),
    Workload("generated_10M_100000", 5),
]


def peers(race: Race) -> Row:
    ours = race.best(by.ours, "auto")
    pyfim = race.best(by.pyfim, "eclat", "fpgrowth")
    rusket = race.best(by.rusket, "fpgrowth", "eclat", to_beat=pyfim.seconds)
    finished = [run for run in (pyfim, rusket) if run.rows is not None]
    row: Row = {
        "Itemsets": f"{ours.rows:,}",
        "fpm-sql": ours.time_and_memory,
        "PyFIM": _named(pyfim, pyfim.time_and_memory),
        "rusket": _named(rusket, rusket.time_and_memory),
        "Speed": _ratio(ours, pyfim, rusket),
    }
    return row | {"Memory": Ratio(min(r.peak_megabytes for r in finished) / ours.peak_megabytes)}


def expert(race: Race) -> Row:
    ours, rusket = race.best(by.ours, "auto"), race.best(by.rusket_expert, "fpgrowth", "eclat")
    return {
        "fpm-sql": ours.time,
        "rusket": _named(rusket, rusket.time),
        "Speed": _ratio(ours, rusket),
    }


def against_pyfim(race: Race) -> Row:
    ours, pyfim = race.best(by.ours, "auto"), race.best(by.pyfim, "fpgrowth", "eclat")
    times = {"fpm-sql": ours.time, "PyFIM": _named(pyfim, pyfim.time)}
    return {"Rows": f"{ours.rows:,}", **times, "Speed": _ratio(ours, pyfim)}


def rules(race: Race) -> Row:
    ours, rusket = race.best(by.ours, "auto"), race.best(by.rusket, "fpgrowth")
    mlxtend = race.best(by.mlxtend, to_beat=rusket.seconds)
    times = {"fpm-sql": ours.time, "rusket": rusket.time, "mlxtend": mlxtend.time}
    return {"Rules": f"{ours.rows:,}", **times, "Speed": _ratio(ours, rusket, mlxtend)}


def pairs(race: Race) -> Row:
    ours, join = race.best(by.ours, "auto"), race.best(by.self_join)
    peer = race.best(by.fastapriori, "fast", "classic")
    return {
        "fpm-sql": ours.time,
        "fastapriori": _named(peer, peer.time),
        "Self-join": join.time,
        "Over fastapriori": _ratio(ours, peer),
        "Over the self-join": _ratio(ours, join),
    }


def sql(race: Race) -> Row:
    live = {name: race.best(by.ours, name) for name in ("apriori", "fpma-ss", "fp-growth", "auto")}
    scripts = [race.best(by.script, name).time for name in ("apriori", "fpma-ss")]
    macro, mlxtend = race.best(by.macro), race.best(by.mlxtend)
    slower = max(live["apriori"], live["fpma-ss"], key=lambda run: run.seconds)
    return {
        "Apriori (script)": f"{live['apriori'].time} ({scripts[0]})",
        "FPMA-SS (script)": f"{live['fpma-ss'].time} ({scripts[1]})",
        "Macro": macro.time,
        "mlxtend": mlxtend.time,
        "Speed": _ratio(slower, mlxtend),
        "auto over the best": _ratio(min(live.values(), key=lambda run: run.seconds), live["auto"]),
    }


def thresholds(race: Race) -> Row:
    """Both sides are ours and are short, so they take turns in one process."""
    load_kernels()
    row: Row = {}
    with duckdb.connect(race.database, read_only=True) as connection:
        mine = partial(by.baskets(connection, race.workload).itemsets, quiet=True)
        for top, name in ((1000, "--top 1000"), (None, "Automatic")):
            count = mine(top=top).run.min_count
            found, known = in_turns(partial(mine, top=top), partial(mine, min_count=count))
            row |= {name: f"{found:.3f} s at {count:,}", f"{name}, known": f"{known:.3f} s"}
            row[f"{name} over known"] = Ratio(found / known)
    return row


def threads(race: Race) -> Row:
    two = race.best(by.ours, "auto")
    race.workload = replace(race.workload, threads=1)
    one = race.best(by.ours, "auto")
    return {"One thread": one.time, "Two threads": two.time, "Speed": _ratio(two, one)}


def scale(race: Race) -> Row:
    ours = race.best(by.ours, "auto")
    return {"Itemsets": f"{ours.rows:,}", "fpm-sql": ours.time_and_memory}


def _ratio(ours: Measurement, *others: Measurement) -> Ratio:
    """A peer that was stopped counts only if none finished."""
    finished = [run for run in others if run.rows is not None] or others
    return Ratio(min(run.seconds for run in finished if run.seconds) / ours.seconds)


def _named(run: Measurement, text: str) -> str:
    return f"{text} ({run.method})" if run.rows is not None else text
