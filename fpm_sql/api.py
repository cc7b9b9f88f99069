"""The Python interface. Each command of the CLI is the thin twin of something here."""

import inspect
from collections.abc import Callable
from dataclasses import fields
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

from fpm_sql import mining
from fpm_sql.errors import InputError
from fpm_sql.options import (
    BasketOptions,
    CompareOptions,
    ItemsetOptions,
    Options,
    ProfileOptions,
    RuleOptions,
    ScriptOptions,
    SourceOptions,
)
from fpm_sql.results.result import Result
from fpm_sql.sources import opening
from fpm_sql.text import no_such
from fpm_sql.tools import cleaned, compare, profile, script

Keywords = ParamSpec("Keywords")
Declared = TypeVar("Declared", bound=Options)
Returned = TypeVar("Returned")


def _takes(
    declared: Callable[Keywords, Declared],
) -> Callable[
    [Callable[["Baskets", Declared], Returned]],
    Callable[Concatenate["Baskets", Keywords], Returned],
]:
    """Give a method the fields of an options class as keywords, for help() and type checkers."""

    def decorate(method: Callable[["Baskets", Declared], Returned]) -> Any:
        @wraps(method)
        def with_keywords(self: "Baskets", **keywords: Any) -> Returned:
            return method(self, _options(declared, keywords))

        own, keywords = inspect.signature(method), inspect.signature(declared).parameters
        parameters = [own.parameters["self"], *keywords.values()]
        vars(with_keywords)["__signature__"] = own.replace(parameters=parameters)
        return with_keywords

    return decorate


def _options(declared: Any, keywords: dict[str, Any]) -> Any:
    names = [field.name for field in fields(declared)]
    for keyword in keywords:
        if keyword not in names:
            raise InputError(no_such("option", keyword, names))
    return declared(**keywords)


class Baskets:
    """Data to mine: a path, a glob, an address, a connection, a frame or a list of baskets.

    The keywords are those of `SourceOptions`, such as `table`, `basket`, `item` and `layout`.
    Nothing is read until a method is called, and each call reads the data as it then is.
    """

    def __init__(self, source: Any, **options: Any) -> None:
        self.source = opening.source(source, _options(SourceOptions, options))

    @_takes(ItemsetOptions)
    def itemsets(self, options: ItemsetOptions) -> Result:
        """The itemsets that are in enough baskets."""
        return mining.mine(self.source, options)

    @_takes(RuleOptions)
    def rules(self, options: RuleOptions) -> Result:
        """The association rules of the frequent itemsets."""
        return mining.mine(self.source, options)

    @_takes(ProfileOptions)
    def profile(self, options: ProfileOptions) -> profile.Profile:
        """The size and shape of the data, its items by cardinality, and thresholds to try."""
        return profile.profile(self.source, options)

    @_takes(CompareOptions)
    def compare(self, options: CompareOptions) -> Result:
        """The three algorithms on this data: time, memory, passes, candidates and agreement."""
        return compare.compare(self.source, options)

    @_takes(BasketOptions)
    def baskets(self, options: BasketOptions) -> Result:
        """The cleaned (basket, item) rows that would be mined."""
        return cleaned.baskets(self.source, options)

    @_takes(ScriptOptions)
    def sql(self, options: ScriptOptions) -> str:
        """The SQL that mines this source, without running it."""
        return script.script(self.source, options)
