"""The commands. Each one parses, calls the method of its name, and prints."""

import os
import shlex
import sys
from typing import Any

import click

import fpm_sql
from fpm_sql.cli.declaring import Command, keywords_of, taking
from fpm_sql.errors import InputError
from fpm_sql.options import (
    DEMO_FILE,
    BasketOptions,
    CompareOptions,
    ItemsetOptions,
    Options,
    OutputOptions,
    ProfileOptions,
    RuleOptions,
    RunOptions,
    ScriptOptions,
    SourceOptions,
)
from fpm_sql.text import printable, user_path

_COLUMNS = "--basket order_id --item product"
_SHOP = f"{DEMO_FILE} --table order_lines {_COLUMNS}"


def _example(*commands: str) -> str:
    return "\b\nExample, after `fpm-sql demo`:\n" + "\n".join(f"  fpm-sql {c}" for c in commands)


@click.group(
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog=_example(f"rules {_SHOP} --min-support 0.01"),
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
    _call("itemsets", ItemsetOptions, source, given)


@taking(SourceOptions, RuleOptions, OutputOptions)
@commands.command(epilog=_example(f"rules {_SHOP} --min-support 0.01 --min-confidence 0.5"))
@click.argument("source")
def rules(source: str, **given: Any) -> None:
    """Find rules: baskets with these items tend to hold those."""
    _call("rules", RuleOptions, source, given)


@taking(SourceOptions, ProfileOptions, OutputOptions)
@commands.command(epilog=_example(f"profile {_SHOP} --itemset gin --itemset limes"))
@click.argument("source")
def profile(source: str, **given: Any) -> None:
    """Show the shape of the data, and thresholds worth trying."""
    _call("profile", ProfileOptions, source, given)


@taking(SourceOptions, CompareOptions, OutputOptions)
@commands.command(epilog=_example(f"compare {_SHOP} --min-support 0.01 --min-support 0.002"))
@click.argument("source")
def compare(source: str, **given: Any) -> None:
    """Measure the three algorithms on your data."""
    _call("compare", CompareOptions, source, given)


@taking(SourceOptions, BasketOptions, OutputOptions)
@commands.command(epilog=_example(f"baskets {_SHOP} --min-basket-size 2 --output lines.parquet"))
@click.argument("source")
def baskets(source: str, **given: Any) -> None:
    """Show the cleaned rows that would be mined, or load them."""
    _call("baskets", BasketOptions, source, given)


@taking(SourceOptions, ScriptOptions)
@commands.command(epilog=_example(f"sql {_SHOP} --min-support 0.01 --rules"))
@click.argument("source")
def sql(source: str, **given: Any) -> None:
    """Print the SQL that mines a source, without running it."""
    _print(_baskets(source, given).sql(**keywords_of(ScriptOptions, given)))


@commands.command(epilog=_example(f"install {DEMO_FILE}"))
@click.argument("file", required=False)
def install(file: str | None) -> None:
    """Store SQL macros that mine with no Python.

    They are fpm_itemsets and fpm_rules. Without a FILE, print them for .read or a start-up file.
    """
    definitions = fpm_sql.install(file)
    if file is None:
        _print(definitions)
    else:
        _say(f"Installed fpm_itemsets and fpm_rules in {printable(file)}. In any DuckDB client:")
        _say("  FROM fpm_rules('order_lines', 'order_id', 'product', min_support := 0.01);")


@commands.command(epilog=_example(f"uninstall {DEMO_FILE}"))
@click.argument("file")
def uninstall(file: str) -> None:
    """Remove those macros from a file, and nothing else."""
    removed = fpm_sql.uninstall(file)
    _say(f"Removed {' and '.join(removed)}." if removed else "None of our macros is in that file.")


@commands.command(epilog="\b\nExample:\n  fpm-sql demo")
@click.argument("file", default=DEMO_FILE)
def demo(file: str) -> None:
    """Build a sample shop, mine it, and say what to try next."""
    path = fpm_sql.demo(file)
    baskets = fpm_sql.Baskets(path, table="order_lines", basket="order_id", item="product")
    found = baskets.rules(min_support=0.01)
    _print(found.to_screen(styled=_is_styled()) + "\n")
    shop = f"{printable(shlex.quote(file))} --table order_lines {_COLUMNS}"
    _say(f"{found.summary}\n\nThe sample shop is in {printable(file)}. Try next:")
    _say(f"  fpm-sql profile {shop}")
    _say(f"  fpm-sql itemsets {shop} --min-support 0.02 --min-length 3")
    _say(f"  fpm-sql rules {shop} --min-support 0.01 --min-confidence 0.8 --output rules.csv")
    _say(f"  fpm-sql compare {shop} --min-support 0.002")
    _say(f"  fpm-sql sql {shop} --min-support 0.01")


def _baskets(source: str, given: dict[str, Any]) -> "fpm_sql.Baskets":
    return fpm_sql.Baskets(source, **keywords_of(SourceOptions, given))


def _call(method: str, declared: type[Options], source: str, given: dict[str, Any]) -> None:
    from fpm_sql.results.storing import Target

    output = OutputOptions(**keywords_of(OutputOptions, given))
    keywords = keywords_of(declared, given)
    declared(**keywords)
    baskets, target = _baskets(source, given), None
    if output.output is not None or output.into is not None:
        if output.format is not None:
            raise InputError("--format is for what is printed. A file's ending gives its format.")
        path = None if output.output is None else user_path(output.output)
        target = Target(baskets.source, path, output.into, output.replace, RunOptions(quiet=True))
        target.check()

    result = getattr(baskets, method)(**keywords)
    if output.output is not None:
        result.to_file(output.output, into=output.into, replace=output.replace)
    elif output.into is not None:
        result.to_table(output.into, replace=output.replace)
    elif output.format in ("csv", "json"):
        result.to_stream(sys.stdout.buffer, output.format)
    else:
        _print(result.to_screen(styled=_is_styled()) + "\n")
    sys.stdout.flush()

    if not given["quiet"]:
        _say(result.summary)
        is_csv = output.format == "csv" or (output.output or "").lower().endswith(".csv")
        if is_csv and result.has_formula_cells:
            _say("Cells that a spreadsheet would run as formulas got a leading apostrophe.")
        if target is not None:
            _say(printable(f"Wrote {target}."))


def _is_styled() -> bool:
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR")


def _print(text: str) -> None:
    # SQL and item names must come through a pipe unchanged, whatever the locale.
    sys.stdout.buffer.write(text.encode())
    sys.stdout.flush()


def _say(text: str) -> None:
    print(text, file=sys.stderr)
