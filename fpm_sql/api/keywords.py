"""Give a method the fields of an options class as keywords."""

import inspect
from collections.abc import Callable
from dataclasses import fields
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

from fpm_sql.errors import InputError
from fpm_sql.options.base import Options
from fpm_sql.text import no_such

Keywords = ParamSpec("Keywords")
Declared = TypeVar("Declared", bound=Options)
Owner = TypeVar("Owner")
Returned = TypeVar("Returned")


def takes(
    declared: Callable[Keywords, Declared],
) -> Callable[
    [Callable[[Owner, Declared], Returned]], Callable[Concatenate[Owner, Keywords], Returned]
]:
    """help() and type checkers see the keywords. The owner's `defaults` fill those not given."""
    keywords = inspect.signature(declared).parameters

    def decorate(method: Callable[[Owner, Declared], Returned]) -> Any:
        @wraps(method)
        def with_keywords(self: Owner, **given: Any) -> Returned:
            defaults = {k: v for k, v in getattr(self, "defaults", {}).items() if k in keywords}
            return method(self, checked(declared, defaults | given))

        own = inspect.signature(method)
        parameters = [own.parameters["self"], *keywords.values()]
        vars(with_keywords)["__signature__"] = own.replace(parameters=parameters)
        return with_keywords

    return decorate


def checked(declared: Any, keywords: dict[str, Any]) -> Any:
    names = [field.name for field in fields(declared)]
    for keyword in keywords:
        if keyword not in names:
            raise InputError(no_such("option", keyword, names))
    return declared(**keywords)
