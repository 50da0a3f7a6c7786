"""The errors that a caller can cause, and helpers that keep their messages short."""

from collections import Counter
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from typing import Self

LONGEST_QUOTE = 60


class ModelavgError(Exception):
    """A refusal with a stable code, a message that names the remedy, and a JSON pointer into the request."""

    def __init__(self, code: str, message: str, pointer: str = "") -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.pointer = pointer

    def __reduce__(self) -> tuple[type[Self], tuple[str, str, str]]:
        return type(self), (self.code, self.message, self.pointer)


class InputError(ModelavgError):
    """The request or its data cannot be analysed as it stands."""


class NotApplicableError(InputError):
    """A method is undefined on this data. A default method is then left out, and a requested one refused."""


class LimitError(ModelavgError):
    """The input is larger than a configured limit."""


def quote(text: str) -> str:
    """Quote a name or a cell, cut short so that an error never echoes much of the data."""
    return repr(text if len(text) <= LONGEST_QUOTE else text[:LONGEST_QUOTE] + "…")


def quote_all(names: Sequence[str], most: int = 10) -> str:
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(quote(name) for name in names[:most]) + rest


def repeats(names: Sequence[str]) -> list[str]:
    """The names that occur more than once."""
    if len(set(names)) == len(names):
        return []
    return [name for name, count in Counter(names).items() if count > 1]


def pointer_to(*path: str | int) -> str:
    """Build an RFC 6901 pointer."""
    return "".join("/" + str(step)[:LONGEST_QUOTE].replace("~", "~0").replace("/", "~1") for step in path)


def suggestion(name: str, known: Iterable[str]) -> str:
    """Return a sentence, with a leading space, that offers the nearest known name; or nothing."""
    by_folded = {other[:LONGEST_QUOTE].casefold(): other for other in known}
    nearest = get_close_matches(name[:LONGEST_QUOTE].casefold(), by_folded, n=1, cutoff=0.5)
    return f" Did you mean {quote(by_folded[nearest[0]])}?" if nearest else ""


def unknown_name(kind: str, name: str, known: Iterable[str], pointer: str) -> InputError:
    return InputError(f"unknown_{kind}", f"There is no {kind} {quote(name)}.{suggestion(name, known)}", pointer)
