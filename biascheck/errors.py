"""The errors that users see, and the exit codes."""

from collections.abc import Iterable

DONE, BREACH, BAD_INPUT, INCONCLUSIVE, FAULT, INTERRUPTED = 0, 1, 2, 3, 4, 130
GRAVEST_FIRST = (FAULT, BAD_INPUT, BREACH, INCONCLUSIVE, DONE)


class InputError(ValueError):
    """Wrong usage or unusable input. The message gives the cause and the remedy."""


class GateError(AssertionError):
    """The gate did not pass."""


def quoted(text: str) -> str:
    return f"'{text if len(text) <= 60 else text[:57] + '...'}'"


def listing(values: Iterable[str], most: int = 12) -> str:
    found = list(values)
    more = f" and {len(found) - most:,} more" if len(found) > most else ""
    return ", ".join(map(quoted, found[:most])) + more


def suggestion(wrong: str, choices: Iterable[str]) -> str:
    """A sentence naming the nearest right choice, with a space before it; empty if none is near."""
    from difflib import get_close_matches

    by_folded = {choice.casefold(): choice for choice in choices}
    nearest = get_close_matches(wrong.casefold(), by_folded, n=1)
    return f" Did you mean {quoted(by_folded[nearest[0]])}?" if nearest else ""
