"""What a function's signature and docstring say of it as a tool."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Mapping
from typing import Any

from . import _docstring, errors
from ._events import Request
from ._schema import EMPTY, Builder, Factory, Shape, field_of, resolve


def _definition(function: Any) -> Any:
    """The function that was written, under partials, decorators and a callable object."""
    function = inspect.unwrap(function)
    if isinstance(function, functools.partial):
        return _definition(function.func)
    return function if inspect.isroutine(function) else function.__call__


class Signature:
    def __init__(self, function: Callable[..., Any], schema: Mapping[str, Any] | None) -> None:
        self.function = function
        defined = _definition(function)
        self.is_async = inspect.iscoroutinefunction(function)
        is_object = defined.__name__ == "__call__"
        self.name = type(function).__name__ if is_object else defined.__name__
        docstring = (defined.__doc__ or function.__doc__) if is_object else inspect.getdoc(defined)
        self.description, described = _docstring.parse(inspect.cleandoc(docstring or ""))
        self.request_names: list[str] = []
        self.defaults: dict[str, Any] = {}
        self.fixed: dict[str, Any] = {}
        self.positional: list[str] = []
        try:
            self.schema, self.convert = self._read(defined, described, schema)
        except NameError as fault:
            raise TypeError(
                f"The tool {self.name} has a type hint that cannot be found: {fault}. Define or "
                "import the type at the top level of its module."
            ) from fault
        except TypeError as fault:
            raise TypeError(f"The tool {self.name}: {fault}") from fault

    def _read(
        self, defined: Any, described: Mapping[str, str], schema: Mapping[str, Any] | None
    ) -> Shape:
        # What a partial has fixed is the host's choice, and so not offered to the model.
        if isinstance(inner := inspect.unwrap(self.function), functools.partial):
            self.fixed = inner.keywords
        listed = inspect.signature(self.function).parameters.values()
        parameters = [parameter for parameter in listed if parameter.name not in self.fixed]
        written = {
            item.name: item.annotation for item in parameters if item.annotation is not EMPTY
        }
        hints = resolve(written, getattr(defined, "__globals__", {}))

        builder, fields, others = Builder(), [], None
        for parameter in parameters:
            hint = hints.get(parameter.name, Any)
            if parameter.kind is parameter.POSITIONAL_ONLY:
                self.positional.append(parameter.name)
            if hint is Request:
                self.request_names.append(parameter.name)
            elif parameter.kind is parameter.VAR_POSITIONAL:
                raise TypeError(f"A model names its arguments, so make *{parameter.name} a list.")
            elif parameter.kind is parameter.VAR_KEYWORD:
                others = None if schema is not None else builder.shape(hint)
            else:
                fields.append(field_of(parameter, hint))
        self.defaults = {field.name: field.default for field in fields if not field.required}
        if schema is not None:
            return Shape(dict(schema), dict)
        return builder.finish(builder.object(fields, described, others))

    def invoke(self, request: Request) -> Any:
        try:
            keywords = self.defaults | self.convert(request.arguments) | self.fixed
        except ValueError as fault:
            raise errors.ToolError(f"The arguments are not valid. {fault}") from fault
        for name in self.defaults:
            if isinstance(keywords[name], Factory):
                keywords[name] = keywords[name].make()
        for name in self.request_names:
            keywords[name] = request
        arguments = [keywords.pop(name) for name in self.positional]
        return self.function(*arguments, **keywords)
