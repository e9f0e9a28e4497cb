"""One declaration serves an option's command-line flag, config key and keyword argument."""

from collections.abc import Callable, Iterable, Mapping
from enum import Enum, auto
from typing import Any, ClassVar, NamedTuple

from biascheck.settings import values


class TableForm(Enum):
    """What a TOML table or a dict means to an option that takes several values."""

    # Each entry is a value: `bins = { age = [25, 45] }`.
    ENTRIES = auto()
    # Each item of an entry's list is a value: `missing = { age = [0, 999] }`.
    LISTS = auto()
    # The whole table is one value: `fail-if = { rule = "DI<0.8", facet = "sex" }`.
    ONE_VALUE = auto()


class Option(NamedTuple):
    name: str
    help: str
    # What stands for the value in the help. It has no other effect.
    metavar: str = ""
    parse: Callable[[Any], object] = values.text
    default: object = None
    # It may be given several times.
    repeatable: bool = False
    # Though it is repeatable, a single value is stored by itself and not as a list.
    is_usually_one: bool = False
    # It takes several values, joined by commas.
    listed: bool = False
    table_form: TableForm = TableForm.ENTRIES
    # Its values have characters such as `<`, so people put quotes around them.
    needs_quotes: bool = False
    # What follows this character may be a credential, which no report or config file may repeat.
    secret_after: str = ""
    is_switch: bool = False
    # For a switch: `--no-NAME` turns it off.
    has_opposite: bool = True
    is_path: bool = False
    # The values that the shell offers.
    completions: tuple[str, ...] = ()
    short: str | None = None
    on_command_line: bool = True
    # The help lists it before the others.
    for_first_run: bool = False
    # The heading of the `OptionSection` that declares it.
    section: str = ""

    @property
    def many(self) -> bool:
        return self.repeatable or self.listed

    @property
    def unset(self) -> object:
        """Its value where nobody gives one."""
        return () if self.many else self.default

    def read(self, given: object) -> object:
        """The parsed value, or a tuple of them if the option takes several."""
        return tuple(map(self._read_one, self._items(given))) if self.many else self._read_one(given)

    def stored(self, value: Any) -> object:
        """The parsed value as a config file would hold it."""
        if self.secret_after:
            return value.partition(self.secret_after)[0]
        if self.is_usually_one and len(value) == 1:
            return _stored(value[0])
        return [_stored(item) for item in value] if self.many else _stored(value)

    def words(self, stored: object) -> list[str]:
        """A stored value as words of a command line, which cannot hold a table."""
        flag = f"--{self.name}"
        if self.is_switch:
            return [flag]
        items = [str(item) for item in _one_or_many(stored) if not isinstance(item, Mapping)]
        if self.listed:
            return [flag, ",".join(items)]
        return [word for item in items for word in (flag, item)]

    def _items(self, given: object) -> list[object]:
        if self.listed and isinstance(given, str):
            return [part.strip() for part in given.split(",")]
        return [entry for item in _one_or_many(given) for entry in self._entries(item)]

    def _entries(self, item: object) -> list[object]:
        """The values that a table stands for. Anything else is one value."""
        if not isinstance(item, Mapping) or self.table_form is TableForm.ONE_VALUE:
            return [item]
        if self.table_form is TableForm.LISTS:
            return [(key, value) for key, entry in item.items() for value in _one_or_many(entry)]
        return list(item.items())

    def _read_one(self, given: object) -> object:
        try:
            return self.parse(_without_single_quotes(given) if self.needs_quotes else given)
        except ValueError as error:
            ending = "" if str(error).endswith((".", "?")) else "."
            raise ValueError(f"--{self.name} {_shown(given)}: {error}{ending}") from None


class OptionSection:
    """Options that the help lists under one heading, each declared as an attribute."""

    heading: ClassVar[str]


def option(**fields: Any) -> Any:
    """Declares an `Option`. The result is untyped, so that the attribute can have the type of its parsed value."""
    return Option(**fields)


def switch(**fields: Any) -> Any:
    """Declares an `Option` that is on or off."""
    return Option(is_switch=True, parse=values.flag, default=False, **fields)


def options_of(settings: type) -> dict[str, Option]:
    """The options that a class inherits from its sections, by the name of their attribute."""
    return {
        name: declared._replace(section=section.heading)
        for section in settings.__bases__
        if issubclass(section, OptionSection)
        for name, declared in vars(section).items()
        if isinstance(declared, Option)
    }


def _one_or_many(given: object) -> list[object]:
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str | Mapping) else [given]


def _without_single_quotes(given: object) -> object:
    """The Windows command prompt passes single quotes on, and cuts the value short at a space, `<` or `>`."""
    if not (isinstance(given, str) and given.startswith("'")):
        return given
    if not given[1:].endswith("'"):
        raise ValueError("it starts with a single quote. Use double quotes, since single ones do not quote on Windows")
    return given[1:-1]


def _shown(given: object) -> str:
    if isinstance(given, str):
        return f'"{given}"'
    return f"a {type(given).__name__}" if "\n" in repr(given) else repr(given)


def _stored(value: Any) -> object:
    if hasattr(value, "stored"):
        return value.stored()
    return value if isinstance(value, bool | int | float) else str(value)
