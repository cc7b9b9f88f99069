"""The facts of a run: what was mined, how, and what it took."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from fpm_sql.text import counted, printable
from fpm_sql.trace import Statement

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Run:
    source: str
    baskets: int
    # Unknown for a stored result.
    lines: int | None
    keyless_lines: int
    seconds: float
    parameters: Mapping[str, Any]
    algorithm: str | None = None
    # With groups, the lowest and the highest of theirs.
    min_count: int | None = None
    highest_min_count: int | None = None
    groups: int | None = None
    trace: tuple[Statement, ...] = field(default=(), repr=False)
    notes: tuple[str, ...] = ()

    def summary(self, found: str) -> str:
        data = counted(self.baskets, "basket")
        data += "" if self.lines is None else f" ({counted(self.lines, 'line')})"
        if self.groups is not None:
            data = f"{counted(self.groups, 'group')} of {data}"
        said = [f"{found} from {data} in {self.source}, in {self.seconds:,.2f} s."]
        if self.algorithm is not None:
            said.append(self._settings())
        if self.keyless_lines:
            lacking = "basket key or time" if "time" in self.parameters else "basket key"
            said.append(f"Left out {counted(self.keyless_lines, 'line')} with no {lacking}.")
        return "\n".join(printable(line) for line in (*said, *self.notes))

    def metadata(self, noun: str, rows: int, group_columns: Sequence[str]) -> str:
        """What a stored result carries."""
        facts: dict[str, Any] = {
            "format": FORMAT_VERSION,
            "result": f"{noun}s",
            "baskets": self.baskets,
        }
        facts |= {"min_count": self.min_count, "algorithm": self.algorithm}
        facts["rows"] = rows
        if group_columns:
            facts |= {"group_columns": group_columns, "groups": self.groups}
            facts["highest_min_count"] = self.highest_min_count
        return json.dumps({"fpm_sql": {**facts, "parameters": self.parameters}}, default=str)

    @classmethod
    def of_stored(cls, facts: Mapping[str, Any], source: str, seconds: float) -> "Run":
        names = ("algorithm", "min_count", "highest_min_count", "groups")
        known: dict[str, Any] = {name: facts.get(name) for name in names}
        return cls(source, facts["baskets"], None, 0, seconds, facts["parameters"], **known)

    def _settings(self) -> str:
        given = self.parameters
        chosen = ", chosen by auto" if given.get("algorithm") == "auto" else ""
        said = [f"minimum count {self.min_count:,}"]
        if self.groups is not None:
            is_range = self.highest_min_count not in (None, self.min_count)
            said[0] += f" to {self.highest_min_count:,} by group" if is_range else " in each group"
        elif self.min_count and self.min_count <= self.baskets:
            said[0] += f" ({100 * self.min_count / self.baskets:.3g}% of the baskets)"
        if "min_confidence" in given:
            said.append(f"minimum confidence {given['min_confidence']:g}")
        if "significance" in given:
            said.append(f"significant at {given['significance']:g} after Bonferroni's correction")
        return f"Algorithm {self.algorithm}{chosen}; {', '.join(said)}."
