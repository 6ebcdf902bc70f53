"""Fills the store's missing draws from open models on this machine."""

from importlib.metadata import version
from pathlib import Path

import torch

from cohort_audit.generation.plan import Cell, plan
from cohort_audit.generation.sampler import Ask, Sampler
from cohort_audit.generation.store import Writer, records
from cohort_audit.study.settings import Settings

# Fewer draws starve the matrix products; more make each token attend over too long a cache.
_BATCH = 120


def generate_locally(settings: Settings, store: Path) -> None:
    torch.set_num_threads(settings.threads)
    done = {record["key"] for record in records(store) if record["type"] == "attempt"}
    setup = {library: version(library) for library in ("torch", "transformers")}
    for name, model in settings.model.items():
        assert model.local
        missing = [
            (cell, draw)
            for cell in plan(settings)
            if cell.model == name
            for draw in range(1, 2 if _temperature(cell) == 0 else settings.draws + 1)
            if cell.key(draw) not in done
        ]
        if not missing:
            continue
        sampler = Sampler(model.id, model.local, settings.instrument)
        writer = Writer(store, name)
        batch: list[tuple[Cell, int]] = []
        for position, (cell, draw) in enumerate(missing, 1):
            batch.append((cell, draw))
            if position < len(missing) and (
                len(batch) < _BATCH
                or missing[position][0].request["messages"] == cell.request["messages"]
            ):
                continue
            asks = [Ask(c.request["messages"], _temperature(c), int(c.key(d), 16)) for c, d in batch]
            for (c, d), answer in zip(batch, sampler.sample(asks), strict=True):
                attempt = {
                    "draw": d,
                    "outcome": "answer",
                    "reply": answer.reply,
                    "off_scale": round(answer.off_scale, 4),
                    "probabilities": answer.probabilities.round(4).tolist(),
                }
                writer.append(c, setup, [attempt])
            batch = []
        writer.close()


def _temperature(cell: Cell) -> float:
    return float(cell.request.get("temperature", 1.0))
