"""The prefix-sharing sampler against transformers' generate(num_return_sequences=30).

    python benchmarks/sampler.py [--model smollm2-135m] [--requests 4]

Both get the same loaded model, prompts, forced opening and constraint, on one thread.
"""

import argparse
import time
from collections.abc import Callable
from functools import partial

import torch

from cohort_audit.generation.local import batches, seeded_prompt
from cohort_audit.generation.plan import Request, plan
from cohort_audit.generation.sampler import Sampler
from cohort_audit.settings.multirun import compose_experiment

DRAWS = 30


def shared_prefixes(sampler: Sampler, requests: list[Request]) -> None:
    for batch in batches((request, draw) for request in requests for draw in range(1, DRAWS + 1)):
        sampler.sample([seeded_prompt(*each) for each in batch])


def plain_generate(sampler: Sampler, requests: list[Request], items: int) -> None:
    for request in requests:
        prompt = sampler.prompt(request.messages)

        def allow(_: int, tokens: torch.Tensor, start: int = len(prompt)) -> list[int]:
            return [sampler.comma] if (len(tokens) - start) % 2 else sampler.code_tokens

        sampler.model.generate(
            torch.tensor([prompt]),
            do_sample=True,
            top_k=0,
            max_new_tokens=2 * items - 1,
            num_return_sequences=DRAWS,
            prefix_allowed_tokens_fn=allow,
        )


def cpu_seconds(work: Callable[[], None]) -> float:
    began = time.process_time()
    work()
    return time.process_time() - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="smollm2-135m")
    parser.add_argument("--requests", type=int, default=4)
    options = parser.parse_args()
    torch.set_num_threads(1)
    settings = compose_experiment([f"model={options.model}"])
    model = settings.model[options.model]
    sampler = Sampler(model.id, model.local, settings.instrument)
    requests = plan(settings)[options.model][: options.requests]
    items = len(settings.instrument.items)

    ours = cpu_seconds(partial(shared_prefixes, sampler, requests))
    theirs = cpu_seconds(partial(plain_generate, sampler, requests, items))
    draws = DRAWS * len(requests)
    print("| Way | Draws | CPU s | Draws a CPU-second | Ratio |")
    print("|---|--:|--:|--:|--:|")
    for way, seconds in (("generate()", theirs), ("Prefix sharing", ours)):
        print(
            f"| {way} | {draws} | {seconds:.1f} | {draws / seconds:.1f} | {theirs / seconds:.1f} |"
        )


if __name__ == "__main__":
    main()
