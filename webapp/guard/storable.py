"""Refuse what Postgres cannot store or arithmetic cannot use, in one place for all routes."""

import re
from collections.abc import Callable, Mapping
from functools import wraps
from typing import Annotated, Any

from django.core.exceptions import BadRequest
from django.http import HttpRequest
from django.utils.deprecation import MiddlewareMixin
from pydantic import BaseModel, BeforeValidator

from tool_runtime.errors import InputError

NOT_TEXT = re.compile("[\0\ud800-\udfff]")
LARGEST = 2**63 - 1
MOST_DEPTH = 32

Label = Annotated[str, BeforeValidator(lambda given: NOT_TEXT.sub("_", given) if isinstance(given, str) else given)]
"""For a file's name, which is mended, since no footage is turned away for what a recorder called it."""


def check(value: object, name: str, depth: int = 0) -> None:
    if depth > MOST_DEPTH:
        raise InputError(f"{name} is nested more than {MOST_DEPTH} deep")
    if isinstance(value, str) and NOT_TEXT.search(value):
        raise InputError(f"{name} holds bytes that are not text")
    if isinstance(value, int | float) and not -LARGEST <= value <= LARGEST:  # NaN is within no range
        raise InputError(f"{name} must be a finite number below 2^63")
    if isinstance(value, BaseModel):
        for field, part in value:
            check(part, field, depth + 1)
    elif isinstance(value, Mapping):
        check([*value, *value.values()], name, depth)
    elif isinstance(value, list | tuple | set | frozenset):
        for part in value:
            check(part, name, depth + 1)


def checked_arguments(route: Callable[..., Any]) -> Callable[..., Any]:
    """For the API. It sees values once they are parsed, since "NaN" or "1e999" becomes a number only then."""

    @wraps(route)
    def checked(request: HttpRequest, **arguments: object) -> Any:
        for name, value in arguments.items():
            check(value, name)
        return route(request, **arguments)

    return checked


class StorableForms(MiddlewareMixin):
    """For pages."""

    def process_view(self, request: HttpRequest, view: object, args: object, kwargs: Mapping[str, object]) -> None:
        if not request.path.startswith("/api/"):
            try:
                check([kwargs, *request.GET.lists(), *request.POST.lists()], "the request")
            except InputError as error:
                raise BadRequest(str(error)) from None
