"""--top, and the threshold that the data suggests."""

import random
from itertools import combinations

import oracle
import pytest
import shop_oracle
from shops import SEEDS, check, combination
from ways import ALGORITHMS, COLUMNS, counts, load, mine, spelled

from fpm_sql import Baskets, InputError, TooManyResults

EVERY_ALGORITHM = pytest.mark.parametrize("algorithm", [*ALGORITHMS, "auto"])


def first(expected, top):
    return dict(sorted(expected.items(), key=lambda pair: (-pair[1], pair[0]))[:top])


def dense():
    chance = random.Random(1)
    return [[item for item in range(13) if chance.random() < 0.7] for _ in range(300)]


@EVERY_ALGORITHM
@pytest.mark.parametrize(
    "baskets",
    [dense, lambda: spelled("ab*3 abc c*2"), lambda: [range(12)] * 11 + [[0, 1]] * 100],
    ids=["bound by rules", "tiny", "ties past the budget"],
)
def test_the_automatic_threshold(algorithm, baskets):
    baskets = baskets()
    found = Baskets(load(baskets), **COLUMNS).itemsets(algorithm=algorithm)
    assert found.run.min_count == shop_oracle.automatic_count(baskets)
    assert counts(found.to_arrow()) == oracle.itemsets(baskets, min_count=found.run.min_count)
    assert f"minimum count {found.run.min_count}" in found.summary


@pytest.mark.parametrize("algorithm", ["apriori", "fp-growth"])
def test_the_automatic_threshold_is_bound_by_itemsets_on_sparse_data(algorithm):
    chance = random.Random(2)
    baskets = [chance.sample(range(160), 2) for _ in range(170_000)]
    found = Baskets(load(baskets), **COLUMNS).itemsets(algorithm=algorithm)
    assert found.run.min_count == shop_oracle.automatic_count(baskets) > 10


def test_the_automatic_threshold_depends_on_the_data_alone():
    baskets = Baskets(load(dense()), **COLUMNS)
    runs = [
        baskets.itemsets(),
        baskets.itemsets(max_length=1, kind="closed"),
        baskets.itemsets(containing=3, algorithm="apriori"),
        baskets.rules(min_confidence=0.9, consequent=1, threads=1),
    ]
    assert {found.run.min_count for found in runs} == {shop_oracle.automatic_count(dense())}


@EVERY_ALGORITHM
def test_long_equal_baskets_do_not_stop_the_automatic_threshold(algorithm):
    found = mine(algorithm, load([range(70)] * 20 + [[0, 1]] * 100))
    assert counts(found) == {(0,): 120, (1,): 120, (0, 1): 120}


def test_each_group_has_its_own_automatic_threshold():
    parts = {"dense": dense(), "tiny": spelled("ab*3 abc c*2")}
    rows = [
        {"store": store, "items": list(map(str, basket))}
        for store, baskets in parts.items()
        for basket in baskets
    ]
    found = Baskets(rows, item="items").itemsets(by="store", algorithm="fp-growth")
    assert (found.run.min_count, found.run.highest_min_count) == (
        2,
        shop_oracle.automatic_count(dense()),
    )


@EVERY_ALGORITHM
@pytest.mark.parametrize(("top", "min_length"), [(1, 1), (3000, 1), (50, 6), (10**6, 2)])
def test_top(algorithm, top, min_length):
    found = mine(algorithm, load(dense()), top=top, min_length=min_length)
    assert counts(found) == first(oracle.itemsets(dense(), min_length=min_length), top)


@pytest.mark.parametrize("lengths", [{}, {"min_length": 3}, {"max_length": 2}])
def test_top_cuts_ties_that_are_too_many_to_list(lengths):
    baskets = [range(40), [1, 50], [1, 50], range(60, 100)]
    found = counts(mine("auto", load(baskets), top=60, max_results=1000, **lengths))
    if "max_length" in lengths:
        every = oracle.itemsets(baskets, max_length=2)
    else:
        ends = (end for size in range(1, 7) for end in combinations(range(34, 40), size))
        every = {tuple(range(size)): 1 for size in range(1, 35)}
        every |= {(*range(34), *end): 1 for end in ends} | {(1,): 3, (50,): 2, (1, 50): 2}
    long_enough = {k: v for k, v in every.items() if len(k) >= lengths.get("min_length", 1)}
    assert found == first(long_enough, 60)


def test_top_of_very_long_itemsets():
    connection = load([range(40), [1, 2], [1, 2]])
    expected = {items: 1 for size in (39, 40) for items in combinations(range(40), size)}
    assert counts(mine("auto", connection, top=10, min_length=39)) == first(expected, 10)
    assert len(mine("auto", connection, top=10, min_length=41)) == 0
    found = counts(mine("auto", connection, top=4, containing=[2, 30]))
    assert found == {tuple(range(end)): 1 for end in range(31, 35)}


def test_top_as_read_off_the_closed_itemsets(monkeypatch):
    def with_top(chance, *given, **more):
        options = combination(chance, *given, **more)
        return options | {"kind": "all", "top": chance.choice([1, 4, 30])}

    monkeypatch.setattr("fpm_sql.mining.thresholds._LONG", 0)
    monkeypatch.setattr("shops.combination", with_top)
    for seed in range(2 * SEEDS):
        check(seed, "itemsets", lambda on, options: mine("fp-growth", on, **options))


def test_sql_refuses_such_ties():
    with pytest.raises(TooManyResults, match="has 40 items"):
        mine("apriori", load([range(40), [1]]), top=5)


@pytest.mark.parametrize(
    ("method", "options", "message"),
    [
        ("itemsets", {"top": 5, "kind": "maximal"}, "maximal only at a threshold"),
        ("rules", {"top": 5}, "--top is for itemsets"),
        ("rules", {"kind": "closed"}, "--non-redundant"),
        ("sql", {"top": 5}, "needs --min-support or --min-count"),
        ("itemsets", {"measures": "jaccard"}, "all_confidence"),
    ],
)
def test_options_that_do_not_combine(method, options, message):
    with pytest.raises(InputError, match=message):
        getattr(Baskets(load(["ab"]), **COLUMNS), method)(**options)
