"""The cases in fixtures/cases.toml, for any engine."""

import tomllib

from conftest import ROOT
from ways import counts, spelled

CASES = tomllib.loads((ROOT / "fixtures/cases.toml").read_text())["case"]


def check(case, mine):
    what = "rules" if "min_confidence" in case["options"] else "itemsets"
    found = counts(mine(spelled(case["baskets"]), what, **case["options"]))
    if what in case:
        assert found == _parsed(case[what])
    else:
        assert len(found) == case["size"]
        assert _parsed(case.get("includes", {})).items() <= found.items()


def _parsed(expected):
    def key(text):
        return tuple(map(tuple, text.split(">"))) if ">" in text else tuple(text)

    return {key(text): count for text, count in expected.items()}
