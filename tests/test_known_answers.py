"""Published results on public data. FPM_SQL_LONG=1 adds the long ones."""

import csv
import os

import pytest
from ways import ALGORITHMS, counts

import fpm_sql

MOST_ITEMSETS = 10**7 if os.environ.get("FPM_SQL_LONG") else 3000
FIMI = ("chess", "mushroom", "retail", "T10I4D100K", "connect")


def fimi(folder, name):
    return fpm_sql.Baskets(folder / f"fimi/{name}.dat.gz")


@pytest.mark.parametrize("name", FIMI)
def test_fimi(public_data, name):
    baskets = fimi(public_data, name)
    with (public_data / "fimi/answers.csv").open() as file:
        answers = [
            row for row in csv.DictReader(file) if row["dataset"] == name and row["frequent"]
        ]
    for algorithm in ALGORITHMS:
        expected = {int(row["min_count"]): int(row["frequent"]) for row in answers}
        if algorithm != "fp-growth":
            most = max(MOST_ITEMSETS, min(expected.values()))
            expected = {at: size for at, size in expected.items() if size <= most}
        found = {at: len(baskets.itemsets(min_count=at, algorithm=algorithm)) for at in expected}
        assert found == expected != {}


@pytest.mark.parametrize("kind", ["closed", "maximal"])
@pytest.mark.parametrize("name", FIMI)
def test_fimi_kinds(public_data, name, kind):
    baskets = fimi(public_data, name)
    with (public_data / "fimi/answers.csv").open() as file:
        answers = [row for row in csv.DictReader(file) if row["dataset"] == name]
    for at, row in enumerate(answers):
        for algorithm in ALGORITHMS if at == 0 else ["auto"]:
            found = baskets.itemsets(
                min_count=int(row["min_count"]), kind=kind, algorithm=algorithm
            )
            assert len(found) == int(row[kind])


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_click_streams(public_data, algorithm):
    baskets = fimi(public_data, "BMS-WebView-1")
    assert len(baskets.itemsets(min_count=60, algorithm=algorithm)) == 3991
    if algorithm == "fp-growth" or os.environ.get("FPM_SQL_LONG"):
        assert len(baskets.itemsets(min_count=36, algorithm=algorithm)) == 461_521


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_groceries(public_data, algorithm):
    baskets = fpm_sql.Baskets(public_data / "shops/groceries.csv")
    assert len(baskets.itemsets(min_support=10 / 9835, algorithm=algorithm)) == 13_492
    assert len(baskets.itemsets(min_support=0.006, algorithm=algorithm)) == 747
    assert len(baskets.rules(min_support=0.006, min_confidence=0.25, algorithm=algorithm)) == 467
    search = {"min_support": 0.001, "min_confidence": 0.5, "algorithm": algorithm}
    assert len(baskets.rules(**search)) == 5829
    single = baskets.rules(**search, max_consequent=1, sort="lift")
    top = single.to_arrow().to_pylist()[0]
    assert len(single) == 5668
    assert (top["antecedent"], top["count"]) == (["Instant food products", "soda"], 12)
    assert top["lift"] == pytest.approx(18.99565, abs=1e-5)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_bakery(public_data, algorithm):
    baskets = fpm_sql.Baskets(public_data / "shops/bakery.csv", basket="Transaction", item="Item")
    assert len(baskets.itemsets(min_count=10, algorithm=algorithm)) == 537


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_online_retail(public_data, algorithm):
    baskets = fpm_sql.Baskets(public_data / "shops/online_retail.csv.gz")
    for min_count, expected in ((259, 1087), (130, 7538), (80, 49_301)):
        if algorithm == "fp-growth" or expected <= MOST_ITEMSETS:
            assert len(baskets.itemsets(min_count=min_count, algorithm=algorithm)) == expected


def test_the_two_groceries_files_agree(public_data):
    padded = {"layout": "lines", "exclude_column": "Item(s)"}
    one, other = (
        fpm_sql.Baskets(public_data / f"shops/{name}.csv", **options).itemsets(
            min_count=10, sort="count"
        )
        for name, options in (("groceries", {}), ("groceries_padded", padded))
    )
    # The files spell one product differently.
    assert _renamed(one) == _renamed(other)
    assert len(one) == 13_492


def _renamed(result):
    found = counts(result.to_arrow())
    return {frozenset(i.replace("potted", "pot") for i in items): n for items, n in found.items()}


def test_the_grocery_hierarchy_as_records(public_data):
    found = fpm_sql.Baskets(public_data / "shops/groceries_hierarchy.csv", layout="wide").profile()
    assert found.basket_sizes == {3: 169}
