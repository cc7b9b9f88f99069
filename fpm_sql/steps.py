"""A step: one SELECT from `sql/`, with the tables that it reads and the values that it takes.

Steps form a graph and run nothing. The executor, the script printer and the macros consume it.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from importlib.resources import files
from itertools import takewhile
from typing import TypeAlias


class Name:
    """The name of a table or column, always quoted, so that it stays a name."""

    def __init__(self, *parts: str) -> None:
        self.parts = parts

    def __repr__(self) -> str:
        return f"Name{self.parts!r}"


@dataclass(frozen=True)
class Verbatim:
    """SQL that the engine has already parsed or produced, passed on untouched."""

    sql: str


class Snippet:
    """A constant piece of our own SQL, with values for its `$placeholders`."""

    def __init__(self, template: str, **values: Value) -> None:
        self.template = template
        self.values = values

    def __repr__(self) -> str:
        return f"Snippet({self.template!r}, {self.values!r})"


@dataclass(frozen=True, eq=False, repr=False)
class Step:
    """A relation. A stored step becomes a scratch table; any other is inlined where it is read.

    The files are written for `--by`, with a column `grp`. A step that reads nothing grouped is
    rendered without that column.
    """

    file: str | None
    name: str
    reads: Mapping[str, Step] = field(default_factory=dict)
    values: Mapping[str, Value] = field(default_factory=dict)
    is_stored: bool = False
    is_grouped: bool = False

    def __repr__(self) -> str:
        return f"Step({self.name!r})"

    def grouped(self, only_if: bool = True) -> Step:
        return replace(self, is_grouped=only_if)

    def stored(self, only_if: bool = True) -> Step:
        return replace(self, is_stored=True) if only_if else self

    def named(self, name: str) -> Step:
        return replace(self, name=name)

    @property
    def description(self) -> list[str]:
        """The lines of the file's header that say what the step does."""
        header = takewhile(lambda line: line.startswith("-- "), read(str(self.file)).splitlines())
        return [line.removeprefix("-- ") for line in header]

    def inputs(self) -> Iterator[Step]:
        yield from self.reads.values()
        yield from _steps_in(tuple(self.values.values()))

    def statement(self) -> list[Step]:
        """What one statement for this step holds: the inlined steps, and the tables they read."""
        return _in_order(self, {}, whole_graph=False)

    def graph(self) -> list[Step]:
        """This step after everything that it depends on."""
        return _in_order(self, {}, whole_graph=True)


# A tuple is spread over the list in which its placeholder stands; a step becomes a subquery.
Value: TypeAlias = (
    "bool | int | float | str | Name | Verbatim | Snippet | Step | tuple[Value, ...] | None"
)


def step(file: str, values: Mapping[str, Value] | None = None, /, **reads: Step) -> Step:
    """The step in `sql/<file>.sql`. Each keyword is a table that the file reads."""
    is_grouped = any(earlier.is_grouped for earlier in reads.values())
    return Step(file, file.rpartition("/")[2], reads, values or {}, is_grouped=is_grouped)


def union(name: str, columns: str, parts: Sequence[Step]) -> Step:
    """These columns of all the parts, as one relation."""
    reads = {f"part_{at}": part for at, part in enumerate(parts, start=1)}
    selects = " UNION ALL ".join(f"SELECT {columns} FROM {role}" for role in reads)
    return step("coding/union", {"parts": Snippet(f"({selects}) AS parts")}, **reads).named(name)


def given(name: str) -> Step:
    """A relation that is there without our making it, such as a registered Arrow table."""
    return Step(None, name)


@cache
def read(file: str, dialect: str = "duckdb") -> str:
    """A step's SQL. A file of the same name in a dialect's folder takes its place there."""
    own, shared = (files("fpm_sql.sql").joinpath(f"{d}{file}.sql") for d in (f"{dialect}/", ""))
    return (own if own.is_file() else shared).read_text(encoding="utf-8")


def _steps_in(value: Value) -> Iterator[Step]:
    if isinstance(value, Step):
        yield value
    elif isinstance(value, Snippet | tuple):
        for member in value if isinstance(value, tuple) else value.values.values():
            yield from _steps_in(member)


def _form(part: Step) -> tuple[object, ...]:
    return part.file, part.is_stored, [earlier.name for earlier in part.reads.values()]


def _in_order(last: Step, seen: dict[str, Step], *, whole_graph: bool) -> list[Step]:
    for earlier in last.inputs():
        if earlier.name in seen:
            assert _form(earlier) == _form(seen[earlier.name]), f"Two steps are {earlier.name}."
            continue
        if earlier.is_stored and not whole_graph:
            seen[earlier.name] = earlier
        else:
            _in_order(earlier, seen, whole_graph=whole_graph)
    assert last.name not in seen, f"Two steps are {last.name}."
    seen[last.name] = last
    return list(seen.values())
