"""Exact frequent itemsets and association rules, mined where the data is."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from fpm_sql.errors import EngineError, FpmError, InputError, TooManyResults

if TYPE_CHECKING:
    from fpm_sql.api.baskets import Baskets
    from fpm_sql.api.found import Itemsets, Rules, load
    from fpm_sql.report.page import Report
    from fpm_sql.results.result import Result
    from fpm_sql.tools.demo import demo
    from fpm_sql.tools.macros import install, uninstall
    from fpm_sql.tools.profile import Profile

__all__ = [
    "Baskets",
    "EngineError",
    "FpmError",
    "InputError",
    "Itemsets",
    "Profile",
    "Report",
    "Result",
    "Rules",
    "TooManyResults",
    "demo",
    "install",
    "load",
    "uninstall",
]

# These load on first use, so that `fpm-sql --help` does not wait for DuckDB.
_HOMES = {
    "Baskets": "api.baskets",
    "Itemsets": "api.found",
    "Rules": "api.found",
    "load": "api.found",
    "Report": "report.page",
    "Profile": "tools.profile",
    "Result": "results.result",
    "demo": "tools.demo",
    "install": "tools.macros",
    "uninstall": "tools.macros",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'fpm_sql' has no attribute {name!r}")
    return getattr(import_module(f"fpm_sql.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
