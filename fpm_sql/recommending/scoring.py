"""Suggest for many baskets at once, in SQL."""

from fpm_sql.patterns.counting import Counting
from fpm_sql.steps import Name, Snippet, Step, Value, step

_KEY = Snippet("baskets.basket")


def recommendations(
    offers: Step,
    lines: Step,
    items: Step,
    limit: Value,
    fill: Value,
    name: str = "basket",
    key: Value = _KEY,
) -> Step:
    """`items` gives each item of the lines its code in the offers. The key gets the `name`."""
    reasons = step("recommending/reasons", {"fill": fill}, offers=offers).stored()
    counting = Counting(reasons, lines, items)
    baskets, limits = counting.baskets, {"limit": limit}
    held = step("recommending/held", lines=lines, items=items, baskets=baskets).stored()
    matches = step(
        "recommending/matches", holders=counting.holders, reasons=reasons, baskets=baskets
    )
    reads = {"matches": matches.stored(), "reasons": reasons, "held": held}
    best = step("recommending/suggestions", limits, **reads)
    values = {"key": key, "name": Name(name)}
    return step(
        "recommending/recommendations", values, suggestions=best, baskets=baskets, offers=offers
    )
