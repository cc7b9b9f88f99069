"""Closed and maximal itemsets as FP-growth grows them, and searches that constraints cut short."""

import random
from datetime import date
from decimal import Decimal

import oracle
import pytest
from test_against_oracle import skewed
from ways import ALGORITHMS, COLUMNS, counts, load, mine, spelled

from fpm_sql import Baskets, InputError


def of_kind(baskets, kind, min_count):
    every = oracle.itemsets(baskets, min_count=min_count)
    beaten = {
        items[:at] + items[at + 1 :]
        for items, count in every.items()
        for at in range(len(items))
        if kind == "maximal" or every.get(items[:at] + items[at + 1 :]) == count
    }
    return {items: count for items, count in every.items() if items not in beaten}


@pytest.mark.parametrize("kind", ["closed", "maximal"])
@pytest.mark.parametrize("min_count", [1, 2, 5])
@pytest.mark.parametrize("shape", [(3000, 300, 8), (400, 12, 14), (63, 9, 9), (65, 9, 9)])
def test_sparse_and_dense_bases(kind, min_count, shape):
    baskets = skewed(7, *shape)
    baskets += baskets[:20] * 5
    found = mine("fp-growth", load(baskets), kind=kind, min_count=min_count)
    assert counts(found) == of_kind(baskets, kind, min_count)


@pytest.mark.parametrize("kind", ["closed", "maximal"])
def test_equal_baskets_in_many_shards(kind, monkeypatch):
    from fpm_sql.miners.fp_growth import planting

    monkeypatch.setattr(planting, "_SHARD_LINES", 1)
    baskets = skewed(8, 2000, 10, 5)
    assert counts(mine("auto", load(baskets), kind=kind, min_count=2)) == of_kind(baskets, kind, 2)


def test_kinds_where_all_the_itemsets_are_out_of_reach():
    long, longer = tuple(range(40)), tuple(range(30, 3000))
    connection = load([long, longer, [0, 1], [0, 5000]])
    maximal = {long: 1, longer: 1, (0, 5000): 1}
    closed = maximal | {tuple(range(30, 40)): 2, (0, 1): 2, (0,): 3}
    assert counts(mine("auto", connection, kind="maximal", min_count=1)) == maximal
    assert counts(mine("auto", connection, kind="closed", min_count=1)) == closed
    assert len(mine("auto", load([long, [0, 1]]), kind="generators", min_count=1)) == 38


@pytest.mark.parametrize("algorithm", [*ALGORITHMS, "auto"])
def test_constraints_are_pushed_into_the_search(algorithm):
    connection = load([range(100, 160)] * 5 + [[1, 2, 100]] * 3 + [[2]] * 4)
    search = {"min_count": 2, "max_results": 1000}
    assert len(mine(algorithm, connection, containing=1, **search)) == 4
    leading_there = mine(algorithm, connection, "rules", consequent=1, **search)
    assert counts(leading_there) == {((2,), (1,)): 3, ((100,), (1,)): 3, ((2, 100), (1,)): 3}
    assert sorted(leading_there["antecedent_count"].to_pylist()) == [3, 7, 8]
    assert len(mine(algorithm, connection, "rules", antecedent=1, **search)) == 3
    assert len(mine(algorithm, connection, containing=range(100, 157), **search)) == 8


def test_a_long_consequent_search_counts_its_subsets():
    chance = random.Random(1)
    baskets = [[item for item in range(9) if chance.random() < 0.6] for _ in range(200)]
    expected = {k: v[3] for k, v in oracle.rules(baskets, min_count=5).items() if k[1] == (8,)}
    assert counts(mine("fp-growth", load(baskets), "rules", min_count=5, consequent=8)) == expected


@pytest.mark.parametrize(
    ("item", "spellings"),
    [
        (7, [7, "7", 7.0]),
        (Decimal("9.50"), ["9.5", 9.5]),
        (date(2026, 1, 2), ["2026-01-02", date(2026, 1, 2)]),
        (True, [True, "true"]),
        ("it's; --", ["it's; --"]),
    ],
)
def test_an_item_of_any_type_can_be_named(item, spellings):
    for spelling in spellings:
        found = Baskets([[item]]).itemsets(min_count=1, containing=spelling).to_arrow()
        assert found["items"].to_pylist() == [[item]]


@pytest.mark.parametrize("option", ["containing", "exclude", "antecedent", "consequent"])
def test_an_unknown_item_is_an_error_with_the_near_matches(option):
    baskets = Baskets([["whole milk", "bread"], ["silk"]])
    with pytest.raises(InputError, match=f"--{option}: .* 'milk'.* mean 'whole milk', 'silk'"):
        baskets.rules(min_count=1, **{option: ["bread", "milk"]})


def test_constraints_that_contradict_each_other():
    baskets = Baskets(load(spelled("abc")), **COLUMNS)
    with pytest.raises(InputError, match="--exclude takes out 'a', so --containing"):
        baskets.itemsets(exclude="a", containing="a")
    with pytest.raises(InputError, match="needs 'c', which neither"):
        baskets.rules(antecedent="a", consequent="b", containing="c")
    with pytest.raises(InputError, match="more items than --max-length"):
        baskets.itemsets(containing=["a", "b"], max_length=1)


def test_an_item_that_was_asked_for_may_stand_in_every_varied_row():
    baskets = Baskets([[0, item] for item in range(1, 30)] * 2 + [[99]] * 9)
    assert "20 varied of 29 rules" in baskets.rules(min_count=2, consequent=0).to_screen()


@pytest.mark.parametrize("kind", ["all", "closed", "maximal"])
@pytest.mark.parametrize("shape", [(3000, 300, 9), (400, 12, 14)])
def test_branches_too_short_for_min_length_are_left(kind, shape):
    baskets = skewed(9, *shape)
    every = oracle.itemsets(baskets, min_count=2) if kind == "all" else of_kind(baskets, kind, 2)
    for least in (3, 5):
        found = mine("fp-growth", load(baskets), kind=kind, min_count=2, min_length=least)
        assert counts(found) == {items: n for items, n in every.items() if len(items) >= least}


def test_the_hint_names_an_item_under_the_threshold():
    found = Baskets(spelled("ab*5 ac")).rules(min_count=2, consequent="c")
    assert len(found) == 0
    assert "'c' is in only 1 basket" in found.summary
