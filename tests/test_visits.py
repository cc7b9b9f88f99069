"""Web logs and event tables, against a plain implementation."""

import gzip
import re
from datetime import UTC, datetime, timedelta

import pyarrow as pa
import pytest
from crawleruseragents import is_crawler
from test_layouts import bag, baskets_of, written

from fpm_sql import Baskets, InputError
from fpm_sql.sources.logs import ASSET_ENDINGS

COMMON = re.compile(r'(\S+) \S+ \S+ \[(.*?)\] "([^"]*)" (\d{3}) \S+(?: "[^"]*" "([^"]*)")?')


def plain_requests(text):
    for line in text.splitlines():
        if line.startswith("#Fields:"):
            names = line.split()[1:]
        elif match := COMMON.fullmatch(line):
            address, time, request, status, agent = match.groups()
            time = datetime.strptime(time, "%d/%b/%Y:%H:%M:%S %z")
            yield (address, agent or "-"), time, request.split()[1].split("?")[0], int(status)
        elif text.startswith("#") and not line.startswith("#"):
            cells = dict(zip(names, line.split(), strict=True))
            time = datetime.fromisoformat(f"{cells['date']} {cells['time']}Z")
            visitor = (cells["c-ip"], cells["cs(User-Agent)"].replace("+", " "))
            yield visitor, time, cells["cs-uri-stem"], int(cells["sc-status"])


def plain_visits(text, keep=False):
    requests, visits, last_seen = list(plain_requests(text)), {}, {}
    robots = {visitor for visitor, _, page, _ in requests if page == "/robots.txt"}
    robots |= {v for v in {r[0] for r in requests} if is_crawler(v[1], case_sensitive=True)}
    for visitor, time, page, status in sorted(requests):
        is_unwanted = visitor in robots or page.lower().split(".")[-1] in ASSET_ENDINGS
        if (status // 100 == 2 or status == 304) and (keep or not is_unwanted):
            if visitor not in visits or time - last_seen[visitor] > timedelta(minutes=30):
                visits.setdefault(visitor, []).append(set())
            visits[visitor][-1].add(page)
            last_seen[visitor] = time
    return bag(visit for own in visits.values() for visit in own)


@pytest.mark.parametrize("name", ["apache_combined", "nasa_common", "iis_w3c"])
@pytest.mark.parametrize("keep", [False, True])
def test_public_logs(public_data, name, keep):
    path = public_data / f"logs/{name}.log"
    expected = plain_visits(path.read_text(), keep)
    assert baskets_of(path, keep_assets=keep, keep_robots=keep) == expected != {}


def entry(time, page, address="a", agent="Firefox", status=200):
    return f'{address} - - [01/Jan/2026:{time}] "GET {page} HTTP/1.1" {status} 1 "-" "{agent}"\n'


def test_visits_follow_true_time_across_zones_files_and_order(tmp_path):
    newer = entry("11:00:01 +0000", "/later") + entry("12:30:00 +0200", "/b?x=1", status=304)
    written(tmp_path, "access.log", newer + entry("10:00:00 +0000", "/other", agent="Safari"))
    older = entry("10:00:00 +0000", "/a").replace("\n", "\r\n")
    written(tmp_path, "access.log.1.gz", gzip.compress(older.encode()))
    assert baskets_of("access.log*") == bag([["/a", "/b"], ["/later"], ["/other"]])
    assert baskets_of("access.log*", visit_gap=31) == bag([["/a", "/b", "/later"], ["/other"]])
    assert baskets_of("access.log*", basket="address", item="status", where="query IS NULL") == bag(
        [[200], [200]]
    )


def test_the_summary_counts_what_is_left_out(tmp_path):
    at = "10:00:00 +0000"
    lines = [
        entry(at, "/café", agent='say \\"hi\\"'),
        entry(at, "/logo.PNG"),
        entry(at, "/gone", status=404),
        entry(at, "/x", agent="Googlebot/2.1"),
        entry(at, "/robots.txt", address="shy", status=404),
        entry(at, "/y", address="shy"),
        "\n",
    ]
    path = written(tmp_path, "access_log", "".join(lines).encode() + b"\x16\x03\xff broken\x00\n")
    summary = Baskets(path).itemsets(min_count=1).summary
    assert "Of 7 requests, left out 2 with a status" in summary
    assert all(part in summary for part in ("1 for assets", "2 from robots", "1 broken line"))
    assert baskets_of(path) == bag([["/café"]])


def test_w3c_fields_may_change(tmp_path):
    log = (
        "#Date: 2026-01-01 00:00:00\n#Fields: time c-ip cs-uri-stem sc-status\n10:00:00 a /a 200\n"
        "#Fields: sc-status cs-uri-stem c-ip date time\n200 /b a 2026-01-01 10:10:00\n"
    )
    assert baskets_of(written(tmp_path, "u_ex.log", log)) == bag([["/a", "/b"]])
    assert baskets_of(written(tmp_path, "wide.log", log.encode("utf-16"))) == bag([["/a", "/b"]])


def test_what_is_mostly_no_log_is_refused(tmp_path):
    path = written(tmp_path, "app.log", entry("10:00:00 +0000", "/") + "hello\nworld\n")
    with pytest.raises(InputError, match="2 of its 3 lines cannot be read"):
        baskets_of(path)


MOMENTS = [datetime(2026, 1, 25, 23, 45, tzinfo=UTC) + timedelta(minutes=m) for m in (61, 0, 30)]


def events(times):
    return pa.table({"user": ["u"] * 3, "page": ["c", "a", "b"], "when": times})


@pytest.mark.parametrize(
    "spell",
    [
        lambda time: time,
        lambda time: time.replace(tzinfo=None),
        lambda time: time.timestamp(),
        lambda time: str(int(time.timestamp())),
        lambda time: (time + timedelta(hours=time.minute % 5)).strftime(
            f"%FT%T+0{time.minute % 5}:00"
        ),
        *[
            lambda time, form=form: time.strftime(form)
            for form in (
                *("%F %T", "%FT%TZ", "%Y/%m/%d %H:%M", "%d/%m/%Y %H:%M", "%d.%m.%y %H:%M:%S"),
                *("%m/%d/%Y %I:%M %p", "%F %I:%M %p", "%d %b %Y %H:%M", "%B %d, %Y %H:%M"),
            )
        ],
    ],
)
def test_event_tables(spell):
    table = events([spell(time) for time in MOMENTS])
    assert baskets_of(table, time="when") == bag([["a", "b"], ["c"]])


def test_times_that_are_unclear():
    table = events(["01/02/2026 23:50", "02/02/2026 00:10", "02/02/2026 09:00"])
    with pytest.raises(InputError, match="day or the month first"):
        baskets_of(table, time="when")
    assert baskets_of(table, time="when", time_format="%d/%m/%Y %H:%M") == bag([["c", "a"], ["b"]])
    with pytest.raises(InputError, match="has 'soon'"):
        baskets_of(events(["2026-01-01", "2026-01-02", "soon"]), time="when")
    with pytest.raises(InputError, match="has '2026-01-01 10:00 EST'"):
        baskets_of(events(["2026-01-01 10:00 EST"] * 3), time="when")
    for number in (1_800_000_000_000, 20260101):
        with pytest.raises(InputError, match="looks like something else"):
            baskets_of(events([number] * 3), time="when")


def test_an_event_without_a_time_is_counted():
    found = Baskets(events([*MOMENTS[:2], None]), time="when").itemsets(min_count=1)
    assert "Left out 1 line" in found.summary


def test_layouts_and_visits_in_a_warehouse(warehouse):
    query = (
        "SELECT * FROM (VALUES ('u', 'a.b', 1, TIMESTAMP '2026-01-01 10:00:00'), "
        "('u', 'c', 2, TIMESTAMP '2026-01-01 10:30:00'), "
        "('u', 'a', 3, TIMESTAMP '2026-01-01 11:00:01')) AS v(who, what, n, at)"
    )

    def found(**options):
        return baskets_of(warehouse.source, query=query, **options)

    visits = {"basket": "who", "item": "what", "time": "at"}
    assert found(**visits, item_separator=".") == bag([["a", "b", "c"], ["a"]])
    assert found(**visits, min_basket_size=2) == bag([["a.b", "c"]])
    others = ["who", "what", "at"]
    assert found(bins=2, exclude_column=others) == bag([["n=[1, 1]"], *[["n=[2, 3]"]] * 2])
    assert found(layout="one-hot", exclude_column=others, where="n = 1") == bag([["n"]])
    assert found(item="what", item_separator="c") == bag([["a.b"], [], ["a"]])


def test_a_log_under_an_ascii_locale(cli, tmp_path):
    written(tmp_path, "access.log", entry("10:00:00 +0000", "/café"))
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert "/café" in cli("baskets", "access.log", env=ascii_only).stdout


def test_other_forms_of_a_line(tmp_path):
    at = "10:00:00 +0000"
    lines = [
        entry(at, "/a", address="example.com:443 a"),
        entry(at, "/b;jsessionid=1", address="a, proxy"),
        "\0\0" + entry(at, "http://example.com/c?x"),
        entry(at, "/d", address="example.com:443 other"),
    ]
    assert baskets_of(written(tmp_path, "a.log", "".join(lines))) == bag(
        [["/a", "/b", "/c"], ["/d"]]
    )
