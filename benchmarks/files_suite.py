"""From a file on disk to a result, beside pandas with mlxtend, and a plain loop over a log."""

import csv
import random
import re
import sys
import tempfile
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

import duckdb
import pandas as pd
from contenders import by_mlxtend
from measuring import fingerprint, timed

import fpm_sql

_LOG_LINE = re.compile(r'(\S+) \S+ \S+ \[(.*?)\] "\S+ ([^ ?]+).*?" (\d{3}) \S+ ".*?" "(.*)"')
_LOG_LINES = 5_000_000


def file_rows(data: Path) -> Iterator[dict[str, str]]:
    fpm_sql.Baskets([[1]]).itemsets(min_count=1, algorithm="fp-growth")
    with tempfile.TemporaryDirectory() as folder:
        retail, tenfold = Path(folder, "online_retail.csv"), Path(folder, "online_retail_x10.csv")
        lines = duckdb.read_csv(str(data / "shops/online_retail.csv.gz"), all_varchar=True)
        lines.to_csv(str(retail))
        copies = "SELECT l.* REPLACE (InvoiceNo || '-' || n AS InvoiceNo) FROM range(10) r(n), l"
        lines.query("l", copies).to_csv(str(tenfold))
        yield _csv_row(data / "shops/groceries.csv", 10, _ragged_baskets)
        yield _csv_row(retail, 259, _invoices)
        yield _csv_row(tenfold, 2590, _invoices)
        yield _log_row(_generated_log(Path(folder, "access.log")))


def _csv_row(path: Path, min_count: int, read: Callable[[Path], list[Any]]) -> dict[str, str]:
    ours, found = timed(lambda: fpm_sql.Baskets(path).itemsets(min_count=min_count).to_arrow())
    theirs, as_rows = timed(lambda: by_mlxtend(read(path), min_count), warm_up=False)
    if fingerprint(found) != fingerprint(as_rows()):
        sys.exit(f"{path.name}: mlxtend disagrees")
    return _row(f"{path.name}, {min_count}", ours, theirs, "pandas and mlxtend")


def _log_row(path: Path) -> dict[str, str]:
    ours, found = timed(lambda: fpm_sql.Baskets(path).rules(min_support=0.001), warm_up=False)
    theirs, visits = timed(lambda: _count_visits(path), warm_up=False)
    if found.run.baskets != visits:
        sys.exit(f"The plain loop has {visits:,} visits, and fpm-sql {found.run.baskets:,}")
    return _row(f"{_LOG_LINES:,} log lines, to rules", ours, theirs, "a regex loop, to visits")


def _row(job: str, ours: float, theirs: float, peer: str) -> dict[str, str]:
    times = {"fpm-sql": f"{ours:.2f} s", "Peer": f"{theirs:.2f} s ({peer})"}
    return {"File, minimum count": job, **times, "Peer / fpm-sql": f"**{theirs / ours:.1f}x**"}


def _ragged_baskets(path: Path) -> list[Any]:
    with path.open() as file:
        return [[cell.strip() for cell in row] for row in csv.reader(file)]


def _invoices(path: Path) -> list[Any]:
    lines = pd.read_csv(path, usecols=["InvoiceNo", "StockCode"], dtype=str)
    return list(lines.groupby("InvoiceNo")["StockCode"].agg(list))


def _count_visits(path: Path) -> int:
    last_seen: dict[tuple[str, str], datetime] = {}
    visits: list[set[str]] = []
    current = {}
    with path.open() as file:
        for match in filter(None, map(_LOG_LINE.match, file)):
            address, when, page, status, agent = match.groups()
            if status == "404" or page.endswith((".css", ".png")) or "bot" in agent:
                continue
            time, visitor = datetime.strptime(when, "%d/%b/%Y:%H:%M:%S %z"), (address, agent)
            if visitor not in last_seen or time - last_seen[visitor] > timedelta(minutes=30):
                visits.append(set())
                current[visitor] = visits[-1]
            current[visitor].add(page)
            last_seen[visitor] = time
    return len(visits)


def _generated_log(path: Path) -> Path:
    """Five lines a second, from 200 visitors at a time. Three in ten are for assets."""
    chance, start = random.Random(1), datetime(2026, 1, 1)
    agents = [f"Mozilla/5.0 (X11; Linux x86_64; rv:{n}.0) Gecko Firefox/{n}.0" for n in range(300)]
    agents += ["Mozilla/5.0 (compatible; Googlebot/2.1; +http://www.google.com/bot.html)"] * 15
    present = [0] * 200
    with path.open("w") as file:
        for second in range(_LOG_LINES // 5):
            when = (start + timedelta(seconds=second)).strftime("%d/%b/%Y:%H:%M:%S +0000")
            for _ in range(5):
                seat = chance.randrange(len(present))
                if not present[seat] or chance.random() < 0.1:
                    present[seat] = chance.randrange(1, 200_000)
                who = present[seat]
                page = f"/shop/{who % 20}/page-{int(chance.expovariate(0.1))}"
                page += chance.choices(("", "?ref=mail", ".css", ".png"), (6, 1, 1, 2))[0]
                status = chance.choices((200, 304, 404), (90, 7, 3))[0]
                file.write(
                    f'198.18.{who >> 10}.{who & 255} - - [{when}] "GET {page} HTTP/1.1" {status} '
                    f'{who} "https://example.com/" "{agents[who % len(agents)]}"\n'
                )
    return path
