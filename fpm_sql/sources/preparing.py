"""Make the lines what is to be mined: grouped, of the wanted sizes, rolled up and with names."""

from dataclasses import replace
from functools import partial, reduce
from typing import Any

from fpm_sql.engines.base import TEXT
from fpm_sql.executor import Executor
from fpm_sql.options.base import LARGEST_COUNT
from fpm_sql.options.source import SourceOptions
from fpm_sql.sources.extras import ATTRIBUTES
from fpm_sql.sources.lines import Lines
from fpm_sql.sources.named_items import Chosen
from fpm_sql.sources.relation import Tally
from fpm_sql.steps import Name, Snippet, Step, Value, step
from fpm_sql.text import counted

UNCATEGORISED = "(uncategorised)"
_GAPS = {
    "value": "Left out of the sums {} with no value.",
    "customer": "Left out of the customer counts {} with no customer.",
    "level": f"Counted {{}} with no category as {UNCATEGORISED}.",
}


def prepared(
    executor: Executor, lines: Lines, options: SourceOptions, *, portable: bool = False
) -> Lines:
    lines = _of_wanted_size(_grouped(lines), options)
    gaps = tuple(_gaps(lines.step, role) for role in ("value", "customer") if role in lines.extras)
    lines = replace(lines, tallies=lines.tallies + gaps)
    described = {role: lines.step for role in ATTRIBUTES if role in lines.extras}
    if lines.lookup:
        lookup, key = lines.lookup
        rows, tally = lookup.of_items(executor, lines.step, key, portable=portable)
        lines = replace(lines, tallies=(*lines.tallies, tally))
        described |= dict.fromkeys(lookup.attributes, rows)
    attributes = {role: _commonest(rows, role) for role, rows in described.items()}
    levels = attributes.pop("level", None)
    lines = replace(lines, attributes=attributes)
    if levels is None:
        return lines
    if "level" in lines.extras:
        return _rolled_up(executor, lines, lines.step, portable)
    return _rolled_up(
        executor, lines, step("sources/rolled_up", lines=lines.step, levels=levels), portable
    )


def without(lines: Lines, excluded: Chosen) -> Lines:
    """An excluded item leaves its line, so that its basket still counts."""
    if not excluded.texts:
        return lines
    item = Snippet("if($is_excluded, NULL, item)", is_excluded=excluded.condition)
    return replace(lines, step=_with_item(lines, lines.step, item).named("kept_lines"))


def _grouped(lines: Lines) -> Lines:
    columns = lines.group_columns
    if not columns:
        return lines
    name: list[Value] = []
    for role, column in columns.items():
        text = Snippet("coalesce(CAST($column AS TEXT), 'NULL')", column=Name(role))
        name += [", " * bool(name) + f"{column.name} = ", text]
    values: dict[str, Value] = {
        "columns": tuple(map(Name, columns)),
        "order": tuple(Snippet("$column ASC", column=Name(role)) for role in columns),
        "name": tuple(name),
    }
    groups = step("sources/groups", values, lines=lines.step).stored().grouped()
    same = "$own IS NOT DISTINCT FROM $other"
    matches = [Snippet(same, own=Name("lines", r), other=Name("groups", r)) for r in columns]
    is_own_group = reduce(lambda one, other: Snippet("$a AND $b", a=one, b=other), matches)
    joining: dict[str, Value] = {"is_own_group": is_own_group, "carried": _carried(lines)}
    grouped = step("sources/grouped", joining, lines=lines.step, groups=groups)
    return replace(lines, step=grouped, groups=groups)


def _of_wanted_size(lines: Lines, options: SourceOptions) -> Lines:
    least, most = options.min_basket_size, options.max_basket_size
    if least is None and most is None:
        return lines
    sizes = {"least": least or 0, "most": most or LARGEST_COUNT}
    left_out = step("sources/left_out", sizes, lines=lines.step).stored()
    tally = Tally(
        step("sources/left_out_tally", left_out=left_out),
        lambda row: f"Left out {counted(row['baskets'], 'basket')} for their size.",
    )
    sized = step("sources/sized", lines=lines.step, left_out=left_out).stored()
    return replace(lines, step=sized, tallies=(*lines.tallies, tally))


def _rolled_up(executor: Executor, lines: Lines, with_levels: Step, portable: bool) -> Lines:
    """A category keeps its type, unless some line has none. Its items say what it is called."""
    gaps, level = _gaps(with_levels, "level"), TEXT
    category = Snippet('coalesce(CAST(level AS TEXT), $none) COLLATE "C"', none=UNCATEGORISED)
    if not portable and not executor.fetch_row(gaps.step)["lines"]:
        level = next(column for column in executor.columns(with_levels) if column.name == "level")
        category = Snippet("level")
    item = Snippet("if(item IS NULL, NULL, $category)", category=category)
    rolled = _with_item(lines, with_levels, item).named("rolled_lines").stored()
    attributes = {}
    for role, of_items in lines.attributes.items():
        values: dict[str, Value] = {"category": category, "role": Name(role)}
        members = step("sources/of_members", values, lines=with_levels, attributes=of_items)
        # The commonest name would be that of one member, and pass for the whole category.
        own = _commonest(members.named(f"{role}_of_members"), role, is_unanimous=role == "label")
        attributes[role] = own.named(f"category_{role}")
    notes = ("A category has a name only where its items share one.",) * ("label" in attributes)
    return replace(
        lines,
        step=rolled,
        item=level,
        attributes=attributes,
        tallies=(*lines.tallies, gaps),
        notes=lines.notes + notes,
    )


def _with_item(lines: Lines, rows: Step, item: Value) -> Step:
    return step("sources/with_item", {"item": item, "carried": _carried(lines)}, lines=rows)


def _commonest(rows: Step, role: str, *, is_unanimous: bool = False) -> Step:
    attribute: Value = Name(role)
    if role != "level":
        attribute = Snippet("""nullif(trim(CAST($c AS TEXT)), '') COLLATE "C" """, c=attribute)
    values = {"attribute": attribute, "is_agreed": not is_unanimous or Snippet("rivals = 1")}
    return step("sources/commonest", values, rows=rows).named(f"commonest_{role}")


def _carried(lines: Lines) -> tuple[Value, ...]:
    return tuple(Name(role) for role in lines.extras if role not in lines.group_columns)


def _gaps(lines: Step, role: str) -> Tally:
    gaps = step("sources/gaps", {"column": Name(role)}, lines=lines).named(f"{role}_gaps")
    return Tally(gaps, partial(_describe_gaps, _GAPS[role]))


def _describe_gaps(sentence: str, row: dict[str, Any]) -> str | None:
    return sentence.format(counted(row["lines"], "line")) if row["lines"] else None
