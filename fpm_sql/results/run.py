"""The facts of a run: what was mined, how, and what it took."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from fpm_sql.text import counted, printable
from fpm_sql.trace import Statement

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Run:
    source: str
    baskets: int
    lines: int
    keyless_lines: int
    seconds: float
    parameters: Mapping[str, Any]
    algorithm: str | None = None
    min_count: int | None = None
    trace: tuple[Statement, ...] = field(default=(), repr=False)
    notes: tuple[str, ...] = ()

    def summary(self, found: str) -> str:
        data = f"{counted(self.baskets, 'basket')} ({counted(self.lines, 'line')})"
        said = [f"{found} from {data} in {self.source}, in {self.seconds:,.2f} s."]
        if self.algorithm is not None:
            said.append(self._settings())
        if self.keyless_lines:
            lacking = "basket key or time" if "time" in self.parameters else "basket key"
            said.append(f"Left out {counted(self.keyless_lines, 'line')} with no {lacking}.")
        return "\n".join(printable(line) for line in (*said, *self.notes))

    def metadata(self, noun: str) -> str:
        """What a stored result carries."""
        facts = {"format": FORMAT_VERSION, "result": f"{noun}s", "baskets": self.baskets}
        facts |= {"min_count": self.min_count, "algorithm": self.algorithm}
        return json.dumps({"fpm_sql": {**facts, "parameters": self.parameters}}, default=str)

    def _settings(self) -> str:
        chosen = ", chosen by auto" if self.parameters["algorithm"] == "auto" else ""
        share = ""
        if self.min_count and self.min_count <= self.baskets:
            share = f" ({100 * self.min_count / self.baskets:.3g}% of the baskets)"
        confidence = self.parameters.get("min_confidence")
        floor = "" if confidence is None else f", minimum confidence {confidence:g}"
        return (
            f"Algorithm {self.algorithm}{chosen}; minimum count {self.min_count:,}{share}{floor}."
        )
