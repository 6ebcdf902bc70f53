"""What the reader has to say about a file."""

import json
import re
import shlex
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import islice

from cohort_audit.errors import InputError
from cohort_audit.settings.schema import Settings


@dataclass
class Remarks:
    """Notes and caveats go on a report that is made to be shared, so they quote no id and no
    value of an unread column. Doubts stop the reading, and only the user sees them.
    """

    notes: list[str] = field(default_factory=list)
    caveats: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)

    def warn(self, text: str) -> None:
        """Note something that also changes how the results should be read."""
        self.notes.append(text)
        self.caveats.append(text)

    @contextmanager
    def deferring(self) -> Iterator[None]:
        """Keep an error as a doubt and go on, so that one message can list them all."""
        try:
            yield
        except InputError as error:
            self.doubts.append(str(error))

    def stop_if_in_doubt(self) -> None:
        if len(doubts := list(dict.fromkeys(self.doubts))) > 1:
            numbered = (f"{number}. {doubt}" for number, doubt in enumerate(doubts, 1))
            raise InputError("\n".join([f"The file leaves {len(doubts)} doubts.", *numbered]))
        if doubts:
            raise InputError(doubts[0])


def listing(names: Iterable[object], most: int = 12) -> str:
    """Quote users' words in a message, briefly."""
    first = [str(name) for name in islice(names, most + 1)]
    shown = [f"'{name if len(name) <= 60 else name[:57] + '...'}'" for name in first[:most]]
    return ", ".join(shown) + (" and more" if len(first) > most else "")


def override(key: str, value: str | list[str]) -> str:
    """A setting as it is typed on a command line."""
    words = [
        word
        if re.fullmatch(r"[A-Za-z][\w.-]*", word, re.ASCII)
        else json.dumps(word, ensure_ascii=False)
        for word in ([value] if isinstance(value, str) else value)
    ]
    typed = words[0] if isinstance(value, str) else f"[{','.join(words)}]"
    return shlex.quote(f"file.{key}={typed}")


def ignoring(settings: Settings, *columns: str) -> str:
    """The setting that leaves these columns unread, as well as those that already are."""
    return override("ignore", [*settings.file.ignore, *columns])
