"""What the page shows, as data for its script."""

import math
from typing import Any

import pyarrow as pa

from fpm_sql.executor import Executor
from fpm_sql.mining.job import Job
from fpm_sql.results import arranging
from fpm_sql.results.contents import Contents
from fpm_sql.results.screen import SCREEN_ROWS
from fpm_sql.results.shape import ITEMS
from fpm_sql.steps import step
from fpm_sql.text import counted, printable

MOST_RULES = 10_000
_TOP_ITEMS = 15
_NOT_SHOWN = ("antecedent", "consequent", "leverage", "conviction")


def of_data(job: Job, rules: Contents) -> dict[str, Any]:
    ones = step("fpma_ss/ones", lines=job.lines.step).named("report_ones").stored()
    top = job.executor.fetch(step("report/top_items", {"limit": _TOP_ITEMS}, ones=ones)).to_pylist()
    codes = rules.dictionary.codes_by_text
    names = [rules.spelled(ITEMS, codes[t]) if (t := row["text"]) in codes else t for row in top]
    return {
        "distinctItems": top[0]["items"] if top else 0,
        "topItems": {"names": list(map(printable, names)), "baskets": [r["baskets"] for r in top]},
        "sizes": job.executor.fetch(step("report/basket_sizes", ones=ones)).to_pydict(),
    }


def of_rules(executor: Executor, rules: Contents, found: int) -> dict[str, Any]:
    """`found` counts those that --limit or --varied has cut too."""
    rows, varied, how = _chosen(executor, rules)
    if found > len(rules.held):
        how = f"those that --{'limit' if 'limit' in rules.run.parameters else 'varied'} keeps"
    places: dict[str, int] = {}

    def place(code: int) -> int:
        return places.setdefault(printable(rules.spelled(ITEMS, code)), len(places))

    shape = rules.shape
    figures = [name for name in shape.columns if name not in (*shape.coded, *_NOT_SHOWN)]
    listed = [
        {
            "left": list(map(place, row["antecedent"])),
            "right": list(map(place, row["consequent"])),
            "group": ", ".join(
                printable(rules.spelled(role, row["grp"])) for role in shape.group_titles
            ),
            "isVaried": _key(row) in varied,
            **{name: _finite(row[name]) for name in figures},
        }
        for row in rows
    ]
    shown = f"This page has {len(listed):,} of the {counted(found, 'rule')}: {how}."
    return {
        "rules": listed,
        "items": list(places),
        "columns": [name for name in figures if not name.endswith("_count")],
        "groupTitle": printable(", ".join(shape.groups)),
        "choice": shown if len(listed) < found else "",
    }


def _chosen(executor: Executor, rules: Contents) -> tuple[list[dict[str, Any]], set[Any], str]:
    """The rules for the page in their order, which of them are the varied ones, and how."""
    coded, shape = rules.register_rows(executor), rules.shape
    each = arranging.rows_for_each_group(rules.run.groups)
    varied = arranging.varied_rows(executor, coded, shape, SCREEN_ROWS, each, rules.named_codes)
    parts = [arranging.first_rows(executor, coded, shape, MOST_RULES)]
    if len(rules.held) > MOST_RULES:
        # The first by lift alone would all be rare.
        each = MOST_RULES // 2 // (rules.run.groups or 1) or 1
        orders = (shape, shape.sorted_by("count"))
        parts = [
            arranging.first_of_groups(executor, coded, o, MOST_RULES // 2, each) for o in orders
        ]
        parts = [varied, *(part.select(varied.column_names) for part in parts)]
    rows = {_key(row): row for row in pa.concat_tables(parts).to_pylist()}
    order = shape.order[bool(shape.groups)][0]
    how = f"the varied ones, the first {MOST_RULES // 2:,} by {order}, and as many by count"
    return list(rows.values())[:MOST_RULES], set(map(_key, varied.to_pylist())), how


def _key(row: dict[str, Any]) -> tuple[tuple[int, ...], ...]:
    return tuple(row["antecedent"]), tuple(row["consequent"])


def _finite(number: float | None) -> float | str | None:
    """JSON has no infinity. JavaScript reads it from text."""
    return "Infinity" if number is not None and math.isinf(number) else number
