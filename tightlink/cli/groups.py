"""Options that come in groups, which a command takes as one argument and `--help` shows under a heading."""

import inspect
from collections import defaultdict
from collections.abc import Callable
from copy import copy
from functools import wraps
from typing import Annotated, Any, ClassVar, get_args

from typer.core import TyperCommand


class Group:
    """A subclass is a dataclass whose fields are Typer options."""

    heading: ClassVar[str]


class GroupedCommand(TyperCommand):
    """Typer's plain help has no headings of its own."""

    def format_options(self, ctx: Any, formatter: Any) -> None:
        sections = defaultdict(list)
        for parameter in self.get_params(ctx):
            if record := parameter.get_help_record(ctx):
                usual = "Arguments" if parameter.param_type_name == "argument" else "Options"
                sections[getattr(parameter, "rich_help_panel", None) or usual].append(record)
        for heading, records in sections.items():
            with formatter.section(heading):
                formatter.write_dl(records)


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Gives Typer each field of the command's groups as an option of its own."""
    parameters, groups = [], {}
    for name, parameter in inspect.signature(command).parameters.items():
        group = parameter.annotation
        if inspect.isclass(group) and issubclass(group, Group):
            groups[name] = group
            fields = inspect.signature(group).parameters.values()
            parameters += [_under(group.heading, field) for field in fields]
        else:
            parameters.append(parameter)

    @wraps(command)
    def run(**given: Any) -> None:
        for name, group in groups.items():
            given[name] = group(**{field: given.pop(field) for field in inspect.signature(group).parameters})
        command(**given)

    run.__dict__["__signature__"] = inspect.Signature(parameters)
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run


def _under(heading: str, field: inspect.Parameter) -> inspect.Parameter:
    kind, option = get_args(field.annotation)
    option = copy(option)
    option.rich_help_panel = heading
    return field.replace(kind=field.KEYWORD_ONLY, annotation=Annotated[kind, option])
