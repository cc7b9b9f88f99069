"""The record of each statement that ran."""

from dataclasses import dataclass

from fpm_sql.text import counted, printable_lines


@dataclass(frozen=True)
class Statement:
    step: str
    sql: str
    rows: int
    seconds: float
    reads: frozenset[str]
    plan: str | None = None

    def __str__(self) -> str:
        heading = f"-- {self.step}: {counted(self.rows, 'row')}, {self.seconds * 1000:,.1f} ms"
        plan = "".join(f"-- {line}\n" for line in (self.plan or "").splitlines())
        return printable_lines(f"{heading}\n{self.sql};\n{plan}")
