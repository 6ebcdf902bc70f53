"""The figures' colours, type and saving."""

import io
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from cohort_audit.report import wording

WIDTH = 7.0  # Inches: a journal's full text width.
INK, GREY, PALE = "#1a1a1a", "#737373", "#e6e6e6"
# Okabe and Ito's colour-blind-safe set. Markers and dashes repeat the colours' message.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
_MARKERS = ("o", "s", "^", "v", "P", "X")
_LONGEST_LABEL = 38

_RC = {
    "font.size": 8,
    "axes.titlesize": 9,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "figure.constrained_layout.hspace": 0.06,
    "legend.frameon": False,
    "lines.linewidth": 1.1,
    "lines.markersize": 4,
    "svg.fonttype": "none",  # Text stays text, so it can be searched and edited.
    "svg.hashsalt": "cohort-audit",
    "pdf.fonttype": 42,
    "text.parse_math": False,  # A label such as $x$ stays text.
}
# Without dates or versions, equal figures are equal bytes.
_SAVING: dict[str, dict[str, Any]] = {
    "svg": {"metadata": {"Date": None, "Creator": None}},
    "png": {"metadata": {"Software": None}, "dpi": 200, "pil_kwargs": {"compress_level": 3}},
    "pdf": {"metadata": {"CreationDate": None, "Creator": None, "Producer": None}},
}
FORMATS = tuple(_SAVING)


@dataclass(frozen=True)
class Series:
    """How one model is drawn."""

    label: str
    colour: str
    marker: str


@contextmanager
def house_style() -> Iterator[None]:
    """Draw and save within this. The caller's matplotlib settings come back afterwards."""
    with style.context(["default", _RC]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        yield


def new_figure(height: float) -> Figure:
    return Figure(figsize=(WIDTH, height), layout="constrained")


def series_for(models: Sequence[str], each: str = "model") -> dict[str, Series]:
    """A colour and marker for each model. Past six they would blur, so all are grey."""
    if len(models) > len(_COLOURS):
        return dict.fromkeys(models, Series(f"Each {each}", GREY, "."))
    names = short_names(models)
    return {
        m: Series(names[m], *look) for m, *look in zip(models, _COLOURS, _MARKERS, strict=False)
    }


def short_names(models: Sequence[str]) -> dict[str, str]:
    return {model: clipped(name) for model, name in wording.short_names(models).items()}


def clipped(label: str) -> str:
    text = "".join(c if c.isprintable() else " " for c in label)
    half = _LONGEST_LABEL // 2
    return text if len(text) <= _LONGEST_LABEL else f"{text[:half]}…{text[1 - half :]}"


def add_legend(figure: Figure, *panels: Axes, columns: int = 4) -> None:
    """One legend under the figure, with each label once."""
    # Not get_legend_handles_labels, which drops labels that start with an underscore.
    artists: list[Any] = [
        a for panel in panels for a in (*panel.containers, *panel.lines, *panel.patches)
    ]
    entries = {str(a.get_label()): a for a in artists if not _is_unnamed(str(a.get_label()))}
    figure.legend(entries.values(), entries, loc="outside lower center", ncols=columns)


def _is_unnamed(label: str) -> bool:
    return not label or label.startswith(("_child", "_nolegend"))


def saved(figure: Figure, formats: Sequence[str]) -> dict[str, bytes]:
    """The figure as each format's bytes."""
    files = {}
    with house_style():
        # Laying it out once, and not again for every format, is most of the saving's cost.
        if layout := figure.get_layout_engine():
            layout.execute(figure)
            figure.set_layout_engine(None)
        for name in formats:
            figure.savefig(buffer := io.BytesIO(), format=name, **_SAVING[name])
            files[name] = buffer.getvalue()
    return files
