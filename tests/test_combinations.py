"""Seeded random combinations of the options equal the oracle. FPM_SQL_SEEDS sets how many."""

import pytest
from shops import SEEDS, check
from ways import ALGORITHMS, mine


@pytest.mark.parametrize("what", ["itemsets", "rules"])
@pytest.mark.parametrize("way", [*ALGORITHMS, "auto", "script apriori", "query fpma-ss"])
def test_combinations(way, what):
    is_sql = " " in way
    first = 1000 * len(way)
    sizes = [
        check(seed, what, lambda on, given: mine(way, on, what, **given), needs_threshold=is_sql)
        for seed in range(first, first + (SEEDS // 3 if is_sql else SEEDS))
    ]
    assert sum(map(bool, sizes)) > len(sizes) / 3
