"""Mine some baskets, hide an item of each of the others, and count how often it is suggested."""

import pyarrow as pa
import pyarrow.compute as pc

from fpm_sql.coding import Search, code
from fpm_sql.errors import InputError
from fpm_sql.mining.job import Job
from fpm_sql.options.recommending import RecommendOptions
from fpm_sql.recommending import model, scoring
from fpm_sql.results.contents import Contents
from fpm_sql.results.shape import Shape
from fpm_sql.sources import visits
from fpm_sql.steps import Name, Snippet, Step, Value, step
from fpm_sql.stored import matching
from fpm_sql.text import counted

_SCHEMA = pa.schema(
    {
        "method": pa.string(),
        "k": pa.int64(),
        "baskets": pa.int64(),
        "hits": pa.int64(),
        "hit_rate": pa.float64(),
        "coverage": pa.float64(),
        "item_coverage": pa.float64(),
    }
)
_SHAPE = Shape("method", tuple(_SCHEMA.names), order=(("method", False),))
# As text, 10 would come before 9, and a cancellation such as C5 after them all.
_DIGITS = "lpad(regexp_replace(basket, '[^0-9]', '', 'g'), 40, '0')"
_PRIME = 2**31 - 1


def evaluate(job: Job, options: RecommendOptions) -> Contents:
    executor, lines = job.executor, job.lines.step
    moments, moment, later = _moments(job)
    order = _scrambled("number", options.seed) if options.shuffle else Snippet("moment")
    values = {
        "test_share": options.test_share,
        "moment": moment,
        "order": (Snippet("$key ASC", key=order),),
    }
    placed = step("recommending/placed", values, moments=moments).stored()
    training = step("recommending/training", lines=lines, placed=placed).stored()
    chance = {"chance": _scrambled("place", options.seed + 1)}
    tests = step("recommending/tests", chance, lines=lines, placed=placed).stored()
    if not executor.store(training) or not executor.store(tests):
        raise InputError(
            "A backtest needs baskets to mine, and others with two or more items to test on. "
            "Check --basket and --test-share."
        )
    learnt = model.mined(job.with_lines(training), options)
    # The hidden items have to be known too, to tell a hit.
    items = matching.matched_items(job, learnt.rules.dictionary)
    shown, scores = step("recommending/shown", tests=tests), []
    popular = learnt.offers.filter(pc.equal(pc.list_value_length(learnt.offers["antecedent"]), 0))
    for method, offers, fill in (
        ("rules", learnt.offers, options.fill),
        ("popular", popular, True),
    ):
        start_over = executor.mark()
        rows = scoring.recommendations(
            executor.register("offers", offers), shown, items, options.limit, fill
        )
        tally = executor.fetch_row(
            step("recommending/hits", recommendations=rows, tests=tests, items=items)
        )
        shares = (tally["hits"] / tally["baskets"], tally["served"] / tally["baskets"])
        figures = (
            tally["baskets"],
            tally["hits"],
            *shares,
            tally["suggested"] / max(len(popular), 1),
        )
        scores.append(dict(zip(_SCHEMA.names, (method, options.limit, *figures), strict=True)))
        start_over()

    job.notes.append(
        f"{counted(len(learnt.rules.rows), 'rule')} were mined from "
        f"{counted(learnt.rules.run.baskets, 'basket')}, and tested on the "
        f"{'others' if options.shuffle else f'last by {later}'} that have two or more items."
    )
    coding = code(lines, Search(min_count=2**62))
    return job.contents(pa.Table.from_pylist(scores, _SCHEMA), coding, job.coded(coding), _SHAPE)


def _moments(job: Job) -> tuple[Step, Value, str]:
    """The lines with a `time`, a value that sorts as that does, and what to call it."""
    column, is_text_key = job.lines.extras.get("split_by"), job.lines.key_kind == "varchar"
    time: Value = Name("split_by") if column else Snippet(_DIGITS) if is_text_key else 0
    moments = step("recommending/moments", {"time": time}, lines=job.lines.step)
    if column is None:
        return moments, Name("time"), "the digits of their key" if is_text_key else "their key"
    moment: Value = Name("time")
    if column.kind == "varchar":
        moment = Snippet("CAST(time AS DOUBLE)")
        if not job.executor.fetch_row(step("recommending/are_numbers", moments=moments))[
            "are_numbers"
        ]:
            moment = visits.microseconds(job.executor, moments, column, job.source.options)
    return moments, moment, repr(column.name)


def _scrambled(column: str, seed: int) -> Value:
    """A number that looks random, in arithmetic that every engine does alike."""
    start = "(CAST($x AS BIGINT) * 48271 + $seed) % $p"
    value: Value = Snippet(start, x=Snippet(column), seed=(seed * 69621 + 12345) % _PRIME, p=_PRIME)
    for _ in range(2):
        value = Snippet("(($x) * ($x) + 1013904223) % $p", x=value, p=_PRIME)
    return Snippet("($x)", x=value)
