"""What a reader has to say about how it read a source."""

from dataclasses import dataclass, field


@dataclass
class Remarks:
    """Becomes the `notes` and `caveats` of a `Corpus`."""

    notes: list[str] = field(default_factory=list)
    caveats: list[str] = field(default_factory=list)

    def warn(self, text: str) -> None:
        """Note something that also changes how the results should be read."""
        self.notes.append(text)
        self.caveats.append(text)
