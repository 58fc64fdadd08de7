"""What a user may say about how a file is to be read."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Self

from modeling.errors import InputError
from modeling.formats import values
from modeling.formats.faults import listed, shown
from modeling.formats.limits import MAX_LINES

UNKNOWN_IDS = ("refuse", "nil", "unlabelled")


@dataclass(frozen=True, slots=True)
class ReadOptions:
    """Whatever is left blank is worked out from the file. docs/formats.md explains each field."""

    format: str = ""
    columns: Mapping[str, str | list[str]] = field(default_factory=dict)
    header: int | None = None
    sheet: str = ""
    language: str = ""
    individuals: bool = False
    match_ids: bool = False
    unknown_ids: str = "refuse"
    skip_faults: bool = False
    # Whether a message that advises an option also names its flag on the command line.
    flags: bool = True

    def __post_init__(self) -> None:
        for name in ("format", "sheet", "language", "unknown_ids"):
            if not isinstance(getattr(self, name), str):
                raise InputError(f'"{name}" must be a string, not {shown(getattr(self, name))}')
        for name in ("individuals", "match_ids", "skip_faults", "flags"):
            values.flag(getattr(self, name), f'"{name}"')
        for name in values.mapping(self.columns, '"columns"'):
            self.columns_for(name)
        if self.header is not None and (type(self.header) is not int or not 0 <= self.header <= MAX_LINES):
            raise InputError(f"the header must be a line's number, or 0 for none, not {shown(self.header)}")
        if self.unknown_ids not in UNKNOWN_IDS:
            raise InputError(f"unknown ids can be {listed(UNKNOWN_IDS)}, not {shown(self.unknown_ids)}")

    @classmethod
    def from_json(cls, record: object) -> Self:
        """The inverse of `dataclasses.asdict`. Keys may be left out or null."""
        given: dict[str, Any] = values.mapping(record, "the reading options")
        names = [option.name for option in fields(cls)]
        if unknown := given.keys() - set(names):
            raise InputError(f"there is no reading option {listed(unknown)}: they are {', '.join(names)}")
        return cls(**{name: value for name, value in given.items() if value is not None})

    def hint(self, flag: str) -> str:
        return f" ({flag})" if self.flags else ""

    def columns_for(self, name: str) -> tuple[str, ...]:
        """The headings or column numbers chosen for a field."""
        chosen = self.columns[name]
        return values.names(chosen if isinstance(chosen, list) or chosen is None else [chosen], "the columns")
