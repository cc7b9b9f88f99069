"""Table macros that mine with no Python present.

They hold no lambda: an older file format stores one in the arrow syntax that DuckDB is dropping.
"""

import re
from dataclasses import replace
from typing import Any

from fpm_sql import patterns
from fpm_sql.coding import Search
from fpm_sql.engines.base import Engine
from fpm_sql.errors import InputError
from fpm_sql.executor import run_on
from fpm_sql.miners import apriori
from fpm_sql.options.base import LARGEST_COUNT
from fpm_sql.options.commands import RunOptions
from fpm_sql.options.recommending import DEFAULT_LIMIT
from fpm_sql.options.search import DEFAULT_MAX_RESULTS, DEFAULT_MIN_CONFIDENCE
from fpm_sql.options.source import SourceOptions
from fpm_sql.patterns.filters import Data, Filters, RuleSearch
from fpm_sql.recommending import model, scoring, suggesting
from fpm_sql.rendering import DUCKDB
from fpm_sql.results import labels
from fpm_sql.results.run import FORMAT_VERSION
from fpm_sql.results.shape import ITEMS, ITEMSETS, RULES, Shape
from fpm_sql.sources import opening, tables
from fpm_sql.steps import Snippet, Step, Value, Verbatim, step
from fpm_sql.tools import standalone

NAMES = ("fpm_itemsets", "fpm_rules", "fpm_recommend")
_MARK = "fpm-sql macro, format "
_PARAMETERS = (
    "source_table, basket_column, item_column,\n  min_support := NULL, min_count := NULL, "
    f"max_length := NULL, max_results := {DEFAULT_MAX_RESULTS}"
)


def install(database: Any = None) -> str:
    """Store the macros in a DuckDB file or connection, and give their SQL.

    With no database, give SQL that defines them for one connection, read-only or not.
    """
    if database is None:
        return "\n".join(_definition(name, "TEMP MACRO") for name in NAMES)
    definitions = "\n".join(_definition(name, "MACRO") for name in NAMES)

    def store(engine: Engine) -> None:
        for name, version in _installed(engine):
            if version is None:
                raise InputError(
                    f"The database has a macro {name} of its own, which is never overwritten. "
                    "Rename or drop it."
                )
            if version > FORMAT_VERSION:
                raise InputError(f"{name} comes from a newer fpm-sql. Upgrade, or uninstall first.")
        for name in NAMES:
            engine.rows(_definition(name, "MACRO", _qualified(engine, name)))

    _change(database, store)
    return definitions


def uninstall(database: Any) -> list[str]:
    """Remove our macros from a DuckDB file or connection, and give their names."""

    def remove(engine: Engine) -> list[str]:
        ours = [name for name, version in _installed(engine) if version is not None]
        for name in ours:
            engine.rows(f"DROP MACRO TABLE {_qualified(engine, name)}")
        return ours

    removed: list[str] = _change(database, remove)
    return removed


def _change(database: Any, change: Any) -> Any:
    source, options = opening.source(database, SourceOptions()), RunOptions(quiet=True)
    if not source.is_database or source.dialect != "duckdb":
        raise InputError("Macros live in a DuckDB database, and this source is not one.")
    connecting = source.connect(options, write=True)
    return run_on(connecting, options, lambda on: change(on.engine), commit=True)


def _installed(engine: Engine) -> list[tuple[str, int | None]]:
    """The macros that have our names, each with its format version if it is ours."""
    found = engine.rows(DUCKDB.select(step("standalone/installed", {"names": NAMES})))
    marks = [(name, re.fullmatch(_MARK + r"(\d+)", comment or "")) for name, comment in found]
    return [(name, int(mark[1]) if mark else None) for name, mark in marks]


def _qualified(engine: Engine, name: str) -> str:
    """A temporary macro of the same name would otherwise be found first."""
    return DUCKDB.value(tables.new_name(engine, name))


def _definition(name: str, kind: str, qualified: str | None = None) -> str:
    forms = ",\n".join(
        f"(\n  {parameters}\n) AS TABLE (\n{body}\n)" for parameters, body in _forms(name)
    )
    target = qualified or name
    return (
        f"CREATE OR REPLACE {kind} {target}{forms};\n"
        f"COMMENT ON MACRO TABLE {target} IS '{_MARK}{FORMAT_VERSION}';\n"
    )


def _forms(name: str) -> list[tuple[str, str]]:
    """The parameters and the body of each form of a macro."""
    if name == "fpm_itemsets":
        return [(_PARAMETERS, _body(for_rules=False))]
    if name == "fpm_rules":
        return [
            (f"{_PARAMETERS}, min_confidence := {DEFAULT_MIN_CONFIDENCE}", _body(for_rules=True))
        ]
    limits = f"max_items := {DEFAULT_LIMIT}"
    table = "source_table, basket_column, item_column"
    return [
        (f"rules_table, have, {limits}", _recommending(None)),
        (f"rules_table, {table}, {limits}, fill := FALSE", _recommending("basket")),
    ]


def _recommending(key: str | None) -> str:
    items = step("standalone/rule_items").stored()
    rules = step("standalone/any_rules", items=items).stored()
    baskets = Snippet("(SELECT round(max(count / support)) FROM query_table(rules_table))")
    offers = model.offers(rules, baskets, True).stored()
    lines = _any_lines() if key else step("standalone/had_lines", items=items).stored()
    checks = {
        "max_items": Verbatim("max_items"),
        "has_several_keys": Snippet("typeof(basket_column) LIKE '%]'") if key else False,
    }
    limit, own_key = step("standalone/max_items", checks), Snippet("baskets.basket.value[1]")
    # With a fourth parameter, DuckDB could not tell the form for one basket from the other.
    fill = Verbatim("fill") if key else False
    rows = scoring.recommendations(offers, lines, items, limit, fill, key=own_key if key else 1)
    return _labelled(rows, items, suggesting.shape_of(key))


def _any_lines() -> Step:
    return step("standalone/any_lines", _columns()).named("lines").stored()


def _labelled(coded: Step, items: Step, shape: Shape) -> str:
    label = Snippet("item.value")
    return DUCKDB.single_query(
        labels.in_sql(coded, {ITEMS: items}, shape, lambda _: label, ordered=True)
    )


def _body(*, for_rules: bool) -> str:
    numbers = {
        # By way of text, a DECIMAL becomes the DOUBLE that Python makes of the same digits.
        name: Snippet("TRY_CAST(CAST($name AS TEXT) AS DOUBLE)", name=Verbatim(name))
        for name in ("min_support", "min_count", "max_length", "max_results", "min_confidence")
    }
    given: dict[str, Value] = {f"given_{name}": Verbatim(name) for name in numbers}
    if not for_rules:
        numbers["min_confidence"] = Snippet("0")
    checked_count = step("standalone/arguments", {**numbers, **given, "largest": LARGEST_COUNT})
    search = Search(
        min_support=Snippet("coalesce($given, 0)", given=numbers["min_support"]),
        min_count=checked_count,
        max_length=_whole("max_length", LARGEST_COUNT),
        max_results=_whole("max_results", DEFAULT_MAX_RESULTS),
    )
    plan = apriori.plan(_any_lines(), search)
    plan = replace(plan, coding=replace(plan.coding, key=Snippet("baskets.basket.value")))
    rule_search = RuleSearch(numbers["min_confidence"]) if for_rules else None
    coded = patterns.in_sql(
        standalone.found_by_recursion(plan), Data(plan.coding), Filters(search, rule_search)
    )
    sql = _labelled(coded, plan.coding.items, RULES if for_rules else ITEMSETS)
    # The refusals name the flags of the commands, which here are arguments.
    sql = re.sub(r"--((?:min|max)-\w+)", lambda flag: flag[1].replace("-", "_"), sql)
    return sql.replace(" or max_consequent", "")


def _whole(parameter: str, default: int) -> Value:
    template = "coalesce(TRY_CAST($name AS INT), $default)"
    return Snippet(template, name=Verbatim(parameter), default=default)


def _columns() -> dict[str, Value]:
    key_names = Snippet(
        "CASE WHEN basket_column IS NULL THEN ['_fpm_row'] "
        "WHEN typeof(basket_column) LIKE '%]' THEN TRY_CAST(basket_column AS TEXT[]) "
        "ELSE [CAST(basket_column AS TEXT)] END"
    )
    return {"key_names": key_names, "keys": Snippet("COLUMNS(* EXCLUDE (_fpm_items))")}
