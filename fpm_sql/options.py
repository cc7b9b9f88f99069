"""Every option, declared once. The methods take them as keywords, and the commands as flags."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from numbers import Integral, Number
from typing import Any

from fpm_sql.errors import InputError
from fpm_sql.text import no_such

ALGORITHMS = ("apriori", "fpma-ss", "fp-growth")
MEASURES = (
    *("zhang", "jaccard", "cosine", "certainty", "kulczynski", "imbalance"),
    *("odds_ratio", "chi_squared", "p_value"),
)
DEMO_FILE = "demo_shop.duckdb"
DEFAULT_MAX_RESULTS = 50_000_000
DEFAULT_MIN_CONFIDENCE = 0.1
DEFAULT_VISIT_GAP = 30
# Itemsets, baskets and items are numbered in 32 bits.
LARGEST_COUNT = 2_000_000_000


@dataclass(frozen=True)
class Spec:
    """What an option means, and which values it takes."""

    group: str
    help: str
    kind: type = str
    metavar: str | None = None
    many: bool = False
    choices: tuple[str, ...] = ()
    lowest: float = 1
    highest: float = LARGEST_COUNT
    if_bare: str | None = None


def option(group: str, help: str, kind: type = str, *, default: Any = None, **spec: Any) -> Any:
    return field(default=default, metadata={"spec": Spec(group, help, kind, **spec)})


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


@dataclass(frozen=True, kw_only=True)
class Options:
    """Checks each value against its spec, and leaves a repeatable one as a tuple."""

    def __post_init__(self) -> None:
        for declared in fields(self):
            spec, given = declared.metadata["spec"], getattr(self, declared.name)
            given = declared.default if given is None else given
            checked: Any = None
            if spec.many:
                several = isinstance(given, Sequence) and not isinstance(given, str | bytes)
                members: Any = given if several else [] if given is None else [given]
                checked = tuple(_checked(declared.name, spec, member) for member in members)
            elif given is not None:
                checked = _checked(declared.name, spec, given)
            object.__setattr__(self, declared.name, checked)


@dataclass(frozen=True, kw_only=True)
class SourceOptions(Options):
    table: str | None = option(
        "Source", "The table, view or sheet, qualified if need be. Optional if there is just one."
    )
    query: str | None = option("Source", "A SELECT to mine in place of a table.", metavar="SQL")
    where: str | None = option("Source", "Mine only the rows that meet this.", metavar="SQL")
    basket: Sequence[str] = option(
        "Source",
        "The column that identifies a basket. Repeat it for a composite key.",
        metavar="COLUMN",
        many=True,
    )
    item: str | None = option(
        "Source", "The column of items. A list column holds one basket a row.", metavar="COLUMN"
    )

    min_basket_size: int | None = option(
        "Source", "Leave out baskets with fewer distinct items.", int, lowest=0
    )
    max_basket_size: int | None = option("Source", "Leave out baskets with more.", int)
    layout: str | None = option(
        "Files",
        "A row per basket and item, per basket, per record, with a column per item, or a web log.",
        choices=("long", "lines", "wide", "one-hot", "log"),
    )
    encoding: str | None = option(
        "Files", "The encoding of a text file that is not UTF-8 or marked UTF-16, such as cp1252."
    )
    item_separator: str | None = option(
        "Files", "What stands between the items in one cell or line.", metavar="TEXT"
    )
    bins: int | None = option(
        "Files",
        "Put each numeric column of a wide table into bins of equal frequency.",
        int,
        lowest=2,
    )
    exclude_column: Sequence[str] = option(
        "Files", "A column that holds no items. Repeat it for more.", metavar="COLUMN", many=True
    )
    time: str | None = option(
        "Files", "Cut each --basket's rows into visits, by the time in this.", metavar="COLUMN"
    )
    time_format: str | None = option(
        "Files", "How times in text are written, such as '%d/%m/%Y %H:%M'.", metavar="FORMAT"
    )
    visit_gap: float | None = option(
        "Files",
        f"A visit ends after more idle minutes than this. [default: {DEFAULT_VISIT_GAP}]",
        float,
        metavar="MINUTES",
        lowest=0,
    )
    keep_assets: bool = option(
        "Files", "In a log, count images, scripts and the like.", bool, default=False
    )
    keep_robots: bool = option("Files", "In a log, count robots.", bool, default=False)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.item_separator == "":
            raise InputError("--item-separator cannot be empty.")
        if (self.min_basket_size or 0) > (self.max_basket_size or LARGEST_COUNT):
            raise InputError("--min-basket-size is above --max-basket-size, so no basket is left.")
        if self.table is not None and self.query is not None:
            raise InputError("Give --table or --query, not both.")


@dataclass(frozen=True, kw_only=True)
class RunOptions(Options):
    threads: int | None = option("Running", "Threads to use. [default: all]", int, highest=1024)
    memory_limit: str | None = option(
        "Running", "Memory for the engine, such as 2GB; past it, the engine spills.", metavar="SIZE"
    )
    show_sql: bool = option(
        "Running", "Show each statement with its step, rows and time.", bool, default=False
    )
    explain: bool = option(
        "Running", "As --show-sql, with the plan of each statement.", bool, default=False
    )
    quiet: bool = option("Running", "Show no summary and no progress bar.", bool, default=False)


@dataclass(frozen=True, kw_only=True)
class LimitOptions(Options):
    max_length: int | None = option("Mining", "The most items in an itemset or rule.", int)
    max_results: int = option(
        "Mining",
        "Refuse a result, or a step on the way, with more rows than this.",
        int,
        default=DEFAULT_MAX_RESULTS,
    )


@dataclass(frozen=True, kw_only=True)
class ThresholdOptions(Options):
    min_support: float | None = option(
        "Mining",
        "The least share of the baskets that an itemset is in, such as 0.01.",
        float,
        metavar="SHARE",
    )
    min_count: int | None = option(
        "Mining",
        "The least number of baskets that an itemset is in. With both, the higher applies.",
        int,
        highest=2**62,
    )


@dataclass(frozen=True, kw_only=True)
class SearchOptions(LimitOptions, ThresholdOptions):
    min_length: int = option("Mining", "The fewest items in an itemset or rule.", int, default=1)
    algorithm: str = option(
        "Mining",
        "All give the same result; auto takes the quickest.",
        default="auto",
        choices=("auto", *ALGORITHMS),
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.min_support is None and self.min_count is None:
            raise InputError(
                "Give a threshold: --min-support (a share of the baskets, such as 0.01) or "
                "--min-count. The profile command suggests some."
            )
        if self.max_length is not None and self.min_length > self.max_length:
            raise InputError("--min-length is above --max-length, so nothing can match.")


@dataclass(frozen=True, kw_only=True)
class RuleFilters(Options):
    min_confidence: float = option(
        "Rules",
        "The least share of the antecedent's baskets that hold the consequent.",
        float,
        default=DEFAULT_MIN_CONFIDENCE,
        metavar="SHARE",
        lowest=0,
        highest=1,
    )
    min_lift: float | None = option(
        "Rules", "The least lift.", float, lowest=0, highest=LARGEST_COUNT
    )
    max_consequent: int | None = option("Rules", "The most items in a consequent.", int)
    measures: Sequence[str] = option(
        "Rules",
        f"Further columns, with commas between: {', '.join(MEASURES)}. Alone, all of them.",
        metavar="[NAMES]",
        many=True,
        if_bare="all",
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        names = [name.strip().replace("-", "_") for n in self.measures for name in n.split(",")]
        for name in names:
            if name not in (*MEASURES, "all"):
                raise InputError(no_such("further measure", name, MEASURES))
        chosen = MEASURES if "all" in names else tuple(dict.fromkeys(names))
        object.__setattr__(self, "measures", chosen)


@dataclass(frozen=True, kw_only=True)
class OrderOptions(Options):
    sort: str | None = option(
        "Output", "Sort by this column: falling, or rising with :asc.", metavar="COLUMN[:asc]"
    )
    limit: int | None = option("Output", "Keep the first rows only.", int, lowest=0)


@dataclass(frozen=True, kw_only=True)
class ViewOptions(OrderOptions):
    varied: int | None = option(
        "Output", "Keep this many rows that differ: each itemset once, each item twice.", int
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.limit is not None and self.varied is not None:
            raise InputError("Give --limit or --varied, not both.")


@dataclass(frozen=True, kw_only=True)
class ItemsetOptions(RunOptions, ViewOptions, SearchOptions):
    pass


@dataclass(frozen=True, kw_only=True)
class RuleOptions(ItemsetOptions, RuleFilters):
    pass


@dataclass(frozen=True, kw_only=True)
class BasketOptions(RunOptions, OrderOptions):
    pass


@dataclass(frozen=True, kw_only=True)
class ProfileOptions(RunOptions):
    itemset: Sequence[Any] = option(
        "Mining",
        "An item of the itemset to bound from the one-pass table. Repeat it for each item.",
        object,
        metavar="ITEM",
        many=True,
    )


@dataclass(frozen=True, kw_only=True)
class CompareOptions(RunOptions, LimitOptions):
    min_support: Sequence[float] | float = option(
        "Mining", "A share of the baskets. Repeat it for several runs.", float, many=True
    )
    min_count: Sequence[int] | int = option(
        "Mining", "A number of baskets. Repeat it for several runs.", int, many=True
    )


@dataclass(frozen=True, kw_only=True)
class ScriptOptions(OrderOptions, RuleFilters, SearchOptions):
    rules: bool = option("Script", "Give rules in place of itemsets.", bool, default=False)
    dialect: str | None = option(
        "Script",
        "The engine that the SQL is for. [default: the source's]",
        choices=("duckdb", "postgres", "spark"),
    )
    single_query: bool = option(
        "Script", "One SELECT, fit for a view or a dbt model.", bool, default=False
    )


@dataclass(frozen=True, kw_only=True)
class OutputOptions(Options):
    format: str | None = option(
        "Output",
        "What to print: one screen, or every row. [default: table]",
        choices=("table", "csv", "json"),
    )
    output: str | None = option(
        "Output", "Write a .csv, .json or .parquet file, or .duckdb with --into.", metavar="FILE"
    )
    into: str | None = option(
        "Output", "Write a table; without --output, in the source's database.", metavar="TABLE"
    )
    replace: bool = option("Output", "Replace the file or table if it exists.", bool, default=False)


def _checked(name: str, spec: Spec, given: Any) -> Any:
    if given is True and spec.if_bare:
        return spec.if_bare
    if spec.kind in (int, float):
        return _checked_number(name, spec, given)
    if not isinstance(given, spec.kind):
        raise InputError(f"{flag(name)} takes a {spec.kind.__name__}, not {given!r}.")
    if isinstance(given, str) and name != "output" and re.search("[\ud800-\udfff\0]", given):
        raise InputError(f"{flag(name)} holds bytes that are not UTF-8 text: {given!a}.")
    if spec.choices and given not in spec.choices:
        raise InputError(no_such(name, str(given), spec.choices))
    return given


def _checked_number(name: str, spec: Spec, given: Any) -> float:
    wanted = Integral if spec.kind is int else Number
    if isinstance(given, bool) or not isinstance(given, wanted):
        hint = " For a share of the baskets, use --min-support." if name == "min_count" else ""
        noun = "a whole number" if spec.kind is int else "a number"
        raise InputError(f"{flag(name)} takes {noun}, not {given!r}.{hint}")
    number: float = spec.kind(given)
    if name == "min_support":
        if not 0 < number <= 1:
            hint = " For a number of baskets, use --min-count." if number > 1 else ""
            raise InputError(
                f"--min-support is a share of the baskets, above 0 and at most 1 "
                f"(0.01 is 1%), not {number:g}.{hint}"
            )
    elif not spec.lowest <= number <= spec.highest:
        top = f" and at most {spec.highest:,}" if number > spec.highest else ""
        raise InputError(f"{flag(name)} must be at least {spec.lowest}{top}, not {number:,}.")
    return number
