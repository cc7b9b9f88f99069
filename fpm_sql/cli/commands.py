"""The commands. Each one parses, calls the method of its name, and prints."""

import shlex
from typing import Any

import click

import fpm_sql
from fpm_sql.cli import calling
from fpm_sql.cli.calling import is_styled, say, show
from fpm_sql.cli.declaring import Command, keywords_of, taking
from fpm_sql.options.commands import (
    DEMO_FILE,
    REPORT_FILE,
    BasketOptions,
    CompareOptions,
    ItemsetOptions,
    OutputOptions,
    ProfileOptions,
    RecountOptions,
    ReportOptions,
    RuleOptions,
    ScriptOptions,
    StoredOptions,
)
from fpm_sql.options.recommending import RecommendOptions
from fpm_sql.options.source import SourceOptions
from fpm_sql.text import printable

_COLUMNS = "--basket order_id --item product"
_SHOP = f"{DEMO_FILE} --table order_lines {_COLUMNS}"


def _example(*commands: str) -> str:
    return "\b\nExample, after `fpm-sql demo`:\n" + "\n".join(f"  fpm-sql {c}" for c in commands)


@click.group(
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog=_example(f"rules {_SHOP}"),
)
@click.version_option(package_name="fpm-sql", message="%(prog)s %(version)s")
def commands() -> None:
    """Find frequent itemsets and association rules where the data is.

    SOURCE is a DuckDB, SQLite, CSV, Parquet, JSON or Excel file, a web log, a glob, - for standard
    input, or an address: postgresql://, spark://, sc:// or local[n].
    """


commands.command_class = Command


@taking(SourceOptions, ItemsetOptions, OutputOptions)
@commands.command(epilog=_example(f"itemsets {_SHOP} --min-support 0.02 --min-length 2"))
@click.argument("source")
def itemsets(source: str, **given: Any) -> None:
    """Find the sets of items that are in many baskets."""
    calling.call("itemsets", ItemsetOptions, source, given)


@taking(SourceOptions, StoredOptions, RuleOptions, OutputOptions)
@commands.command(
    epilog=_example(f"rules {_SHOP}", f"rules {_SHOP} --min-support 0.01 --consequent limes")
)
@click.argument("source", required=False)
def rules(source: str | None, **given: Any) -> None:
    """Find rules: baskets with these items tend to hold those.

    They are mined from a SOURCE, or made from --stored itemsets.
    """
    calling.rules(source, given)


@taking(SourceOptions, RecountOptions, OutputOptions)
@commands.command(
    epilog=_example(
        f"rules {_SHOP} --min-support 0.02 --output rules.parquet",
        f"recount {_SHOP} --stored rules.parquet --by store",
    )
)
@click.argument("source")
def recount(source: str, **given: Any) -> None:
    """Count stored patterns on other data, or in each group."""
    calling.call("recount", RecountOptions, source, given)


@taking(SourceOptions, RecommendOptions, OutputOptions)
@commands.command(
    epilog=_example(f"recommend {_SHOP} --have gin --have crisps", f"recommend {_SHOP} --evaluate")
)
@click.argument("source", required=False)
def recommend(source: str | None, **given: Any) -> None:
    """Suggest next items for one basket, for each item, or for every basket.

    The rules are mined from the SOURCE, unless they are --stored.
    """
    calling.recommend(source, given)


@taking(SourceOptions, ReportOptions)
@commands.command(epilog=_example(f"report {_SHOP} --output shop.html"))
@click.argument("source")
def report(source: str, **given: Any) -> None:
    """Write one HTML page on the data and its rules."""
    keywords = keywords_of(ReportOptions, given | {"output": given["output"] or REPORT_FILE})
    written = calling.baskets(source, given).report(**keywords)
    if not given["quiet"]:
        say(f"{written.summary}\nWrote {printable(keywords['output'])}.")


@taking(SourceOptions, ProfileOptions, OutputOptions)
@commands.command(epilog=_example(f"profile {_SHOP} --itemset gin --itemset limes"))
@click.argument("source")
def profile(source: str, **given: Any) -> None:
    """Show the shape of the data, and thresholds worth trying."""
    calling.call("profile", ProfileOptions, source, given)


@taking(SourceOptions, CompareOptions, OutputOptions)
@commands.command(epilog=_example(f"compare {_SHOP} --min-support 0.01 --min-support 0.002"))
@click.argument("source")
def compare(source: str, **given: Any) -> None:
    """Measure the three algorithms on your data."""
    calling.call("compare", CompareOptions, source, given)


@taking(SourceOptions, BasketOptions, OutputOptions)
@commands.command(epilog=_example(f"baskets {_SHOP} --min-basket-size 2 --output lines.parquet"))
@click.argument("source")
def baskets(source: str, **given: Any) -> None:
    """Show or load the cleaned rows, or the baskets behind a pattern."""
    calling.call("baskets", BasketOptions, source, given)


@taking(SourceOptions, ScriptOptions)
@commands.command(epilog=_example(f"sql {_SHOP} --min-support 0.01 --rules"))
@click.argument("source")
def sql(source: str, **given: Any) -> None:
    """Print the SQL that mines a source, without running it."""
    show(calling.baskets(source, given).sql(**keywords_of(ScriptOptions, given)))


@commands.command(epilog=_example(f"install {DEMO_FILE}"))
@click.argument("file", required=False)
def install(file: str | None) -> None:
    """Store SQL macros that mine with no Python.

    They are fpm_itemsets, fpm_rules and fpm_recommend. Without a FILE, print them for .read or a
    start-up file.
    """
    definitions = fpm_sql.install(file)
    if file is None:
        show(definitions)
    else:
        say(f"Installed the macros in {printable(file)}. In any DuckDB client:")
        say("  FROM fpm_rules('order_lines', 'order_id', 'product', min_support := 0.01);")


@commands.command(epilog=_example(f"uninstall {DEMO_FILE}"))
@click.argument("file")
def uninstall(file: str) -> None:
    """Remove those macros from a file, and nothing else."""
    removed = fpm_sql.uninstall(file)
    say(f"Removed {', '.join(removed)}." if removed else "None of our macros is in that file.")


@commands.command(epilog="\b\nExample:\n  fpm-sql demo")
@click.argument("file", default=DEMO_FILE)
def demo(file: str) -> None:
    """Build a sample shop, mine it, and say what to try next."""
    path = fpm_sql.demo(file)
    baskets = fpm_sql.Baskets(path, table="order_lines", basket="order_id", item="product")
    found = baskets.rules(min_support=0.01)
    show(found.to_screen(styled=is_styled()) + "\n")
    shop = f"{printable(shlex.quote(file))} --table order_lines {_COLUMNS}"
    say(f"{found.summary}\n\nThe sample shop is in {printable(file)}. Try next:")
    say(f"  fpm-sql profile {shop}")
    say(f"  fpm-sql itemsets {shop} --min-support 0.02 --min-length 3")
    say(f"  fpm-sql rules {shop} --min-support 0.01 --min-confidence 0.8 --output rules.csv")
    say(f"  fpm-sql recommend {shop} --have gin")
    say(f"  fpm-sql report {shop}")
    say(f"  fpm-sql compare {shop} --min-support 0.002")
    say(f"  fpm-sql sql {shop} --min-support 0.01")
