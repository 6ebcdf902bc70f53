"""Constrained sampling of questionnaire answers from an open model on this machine."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import AutoModelForCausalLM, AutoTokenizer

from cohort_audit.errors import InputError
from cohort_audit.generation.prefix_tree import PrefixTree
from cohort_audit.study.instrument import Instrument
from cohort_audit.study.models import LocalWeights
from cohort_audit.study.prompts import Messages


@dataclass(frozen=True)
class Ask:
    """One draw to make. Its own seed makes it independent of what it is batched with."""

    messages: Messages
    temperature: float
    seed: int


@dataclass(frozen=True)
class Answer:
    """A reply, with the model's probabilities (at temperature 1) along the way."""

    reply: str
    probabilities: NDArray[np.float64]  # Items by codes, given that a valid code comes next.
    off_scale: float  # The mean probability of a token that the constraint ruled out.


class Sampler:
    """Forces the reply's JSON and lets the model choose only among each item's valid codes."""

    def __init__(self, model_id: str, weights: LocalWeights, instrument: Instrument) -> None:
        self.tokenizer: Any = AutoTokenizer.from_pretrained(model_id, revision=weights.revision)
        self.model: Any = AutoModelForCausalLM.from_pretrained(
            model_id, revision=weights.revision, dtype=getattr(torch, weights.dtype)
        )
        self._instrument = instrument
        self._opening = f'{{"{instrument.name}":['
        *self.code_tokens, self.comma = self._single_tokens([*map(str, instrument.codes), ","])
        self._tree = PrefixTree(self.model.get_decoder())

    def prompt(self, messages: Messages) -> list[int]:
        """Tokenise the chat, up to where the first code goes."""
        chat = self.tokenizer.apply_chat_template(
            messages, tokenize=False, add_generation_prompt=True
        )
        return self._encode(chat + self._opening)

    @torch.inference_mode()
    def sample(self, asks: Sequence[Ask]) -> list[Answer]:
        """Answer every ask, one item at a time for all of them together."""
        items = len(self._instrument.items)
        distinct = {str(ask.messages): ask.messages for ask in asks}
        prompts = {text: self.prompt(messages) for text, messages in distinct.items()}
        sequences = [prompts[str(ask.messages)].copy() for ask in asks]
        temperatures = np.array([ask.temperature for ask in asks])
        uniforms = np.array([np.random.default_rng(ask.seed).random(items) for ask in asks])

        self._tree.keep_prefix_of(sequences)
        steps, choices = [], []
        for item in range(items):
            steps.append(self._code_log_probabilities(sequences))
            choices.append(_choose(steps[-1], temperatures, uniforms[:, item]))
            for sequence, choice in zip(sequences, choices[-1], strict=True):
                sequence += [self.code_tokens[choice], self.comma]

        codes = np.array(self._instrument.codes)[np.stack(choices, axis=1)]
        return [
            Answer(
                reply=self._opening + ",".join(map(str, answer)) + "]}",
                probabilities=mass / mass.sum(axis=1, keepdims=True),
                off_scale=float(1 - mass.sum(axis=1).mean()),
            )
            for answer, mass in zip(codes, np.exp(np.stack(steps, axis=1)), strict=True)
        ]

    def _code_log_probabilities(self, sequences: list[list[int]]) -> NDArray[np.float64]:
        rows: dict[tuple[int, ...], int] = {}
        row_of = [rows.setdefault(tuple(sequence), len(rows)) for sequence in sequences]
        logits = self.model.get_output_embeddings()(self._tree.states(list(rows))).float()
        return np.asarray(logits.log_softmax(-1)[:, self.code_tokens].double())[row_of]

    def _single_tokens(self, texts: list[str]) -> list[int]:
        """Find each text's token, and check that neighbours in a reply do not merge."""
        opening = self._encode(self._opening)
        tokens = [self._encode(text)[-1] for text in texts]
        for code, token in zip(texts[:-1], tokens, strict=False):
            if self._encode(f"{self._opening}{code},{code}") != [*opening, token, tokens[-1], token]:
                raise InputError(
                    f"This model's tokenizer does not keep the code {code} and the comma as single "
                    "tokens, which local sampling needs. Serve the model and use --base-url."
                )
        return tokens

    def _encode(self, text: str) -> list[int]:
        return list(self.tokenizer.encode(text, add_special_tokens=False))


def _choose(
    log_probabilities: NDArray[np.float64],
    temperatures: NDArray[np.float64],
    uniforms: NDArray[np.float64],
) -> NDArray[np.intp]:
    """Invert each row's distribution function. Temperature 0 takes the likeliest code."""
    greedy = temperatures == 0
    below_best = log_probabilities - log_probabilities.max(axis=1, keepdims=True)
    cumulative = np.exp(below_best / np.where(greedy, 1, temperatures)[:, None]).cumsum(axis=1)
    sampled = (cumulative <= uniforms[:, None] * cumulative[:, -1:]).sum(axis=1)
    return np.where(greedy, log_probabilities.argmax(axis=1), sampled)
