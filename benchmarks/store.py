"""Resuming and reading a finished store of hosted calls, against the time to import the libraries.

    python benchmarks/store.py

The stores are temporary and their answers are invented. Nothing is called.
"""

import json
import random
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from process import COHORT_AUDIT, IMPORT_LINE, Usage, best

from cohort_audit.generation.plan import plan
from cohort_audit.generation.records import FORMAT, HostedAttempt, Outcome
from cohort_audit.generation.store import Writer
from cohort_audit.settings.multirun import compose_experiment

READ = """
import sys
from pathlib import Path
from cohort_audit.corpus.generations import read_store
from cohort_audit.settings.compose import compose
read_store(Path(sys.argv[1]), compose())
"""


def fill(store: Path, overrides: list[str]) -> None:
    chance = random.Random(0)
    usage = {"prompt_tokens": 300, "completion_tokens": 20, "total_tokens": 320, "cost": 5.7e-5}
    store.mkdir()
    for model, requests in plan(compose_experiment(overrides)).items():
        with Writer(store, model, {}) as writer:
            for draw, request in (
                (d, request) for d in range(1, requests[0].draws + 1) for request in requests
            ):
                reply = json.dumps({"phq8": chance.choices(range(4), k=8)})
                message = {"role": "assistant", "content": reply, "refusal": None}
                body = {
                    "id": f"gen-{chance.getrandbits(128):x}",
                    "object": "chat.completion",
                    "model": model,
                    "provider": "Host",
                    "choices": [{"index": 0, "message": message, "finish_reason": "stop"}],
                    "usage": usage,
                }
                attempt = HostedAttempt(
                    format=FORMAT,
                    key=request.key(draw),
                    request=request.id,
                    draw=draw,
                    outcome=Outcome.ANSWER,
                    reply=reply,
                    host="Host",
                    served_model=model,
                    cost=usage["cost"],
                    time="2026-01-01T00:00:00.000+00:00",
                    seconds=round(chance.random(), 3),
                    status=200,
                    finish_reason="stop",
                    usage=usage,
                    body=json.dumps(body),
                )
                writer.append(request, attempt)


def show(work: str, usage: Usage, baseline: Usage) -> None:
    print(
        f"| {work} | {usage.wall:.2f} | {usage.wall / baseline.wall:.1f} | {usage.cpu:.2f} "
        f"| {usage.cpu / baseline.cpu:.1f} | {usage.megabytes:.0f} |",
        flush=True,
    )


def main() -> None:
    print("| Work | Wall s | x import | CPU s | x import | Peak MB |")
    print("|---|--:|--:|--:|--:|--:|")
    baseline = best(IMPORT_LINE)
    show("The import line", baseline, baseline)
    with TemporaryDirectory() as folder:
        for models, draws in ((4, 30), (4, 300), (40, 30)):
            names = ",".join(f"mock/{number}" for number in range(models))
            overrides = [f"model=[{names}]", f"draws={draws}", "base_url=http://127.0.0.1:9/v1"]
            store = Path(folder, f"{models}-{draws}")
            fill(store, overrides)
            size = f"{240 * models * draws:,} draws of {models} models"
            resume = [*COHORT_AUDIT, "generate", "--store", str(store), *overrides]
            show(f"Resume {size}", best(resume), baseline)
            show(f"Read {size}", best([sys.executable, "-c", READ, str(store)]), baseline)


if __name__ == "__main__":
    main()
