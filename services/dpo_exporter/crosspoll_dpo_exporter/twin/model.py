"""A language model, with or without an adapter: what it answers, and what it prefers."""

import io
import json
from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from zipfile import ZipFile, ZipInfo

import llguidance
import llguidance.hf
import torch
from peft import PeftModel
from transformers import AutoModelForCausalLM, AutoTokenizer, logging

from crosspoll_common.errors import Problem
from crosspoll_dpo_exporter.twin.speaking import Answer, Messages, Question

ADAPTER_FILES = ("adapter_config.json", "adapter_model.safetensors")


class LanguageModel:
    def __init__(self, base_model: str, adapter: bytes | None = None) -> None:
        logging.disable_progress_bar()
        on_gpu = torch.cuda.is_available()
        try:
            self.tokenizer = AutoTokenizer.from_pretrained(base_model)
            self.network = AutoModelForCausalLM.from_pretrained(
                base_model, dtype="auto" if on_gpu else torch.float32
            ).to("cuda" if on_gpu else "cpu")
        except (OSError, ValueError) as error:
            raise Problem(
                f"{base_model} cannot be downloaded or loaded ({type(error).__name__}). "
                "Check the network, or set server.twin_base_model to a folder that holds it."
            ) from None
        if not self.tokenizer.chat_template:
            raise Problem(f"{base_model} is no chat model. Set another server.twin_base_model.")
        if adapter:
            with TemporaryDirectory() as folder:
                ZipFile(io.BytesIO(adapter)).extractall(folder, ADAPTER_FILES)
                self.network = PeftModel.from_pretrained(self.network, folder).merge_and_unload()
        self.network.eval()

    def liking(self, prompt: Messages, answer: Messages) -> float:
        """The answer's mean log-probability a token. A sum would favour the shorter answer."""
        whole = self._tokens([*prompt, *answer], open_ended=False)
        said = whole[len(self._tokens(prompt, open_ended=True)) :]
        with torch.inference_mode():
            logits = self.network(self._tensor(whole), logits_to_keep=len(said) + 1).logits
            loss = torch.nn.functional.cross_entropy(logits[0, :-1].float(), self._tensor(said)[0])
        return -float(loss)

    def answer(self, question: Question, abandoned: Callable[[], bool] = bool) -> Answer:
        """With a schema, a token that would break it is never chosen."""
        prompt = self._tokens(question.messages, open_ended=True)
        room = self.network.config.max_position_embeddings - len(prompt)
        if room < 1:
            raise Problem("The messages are longer than this model can read.")
        guide = None if question.schema is None else self._guide(question.schema)
        said: list[int] = []
        unread, cache, finished = prompt, None, False
        while not (finished or abandoned()) and len(said) < min(question.most_tokens, room):
            with torch.inference_mode():
                step = self.network(
                    self._tensor(unread), cache=cache, use_cache=True, logits_to_keep=1
                )
            token = _pick(step.logits[0, -1].float().cpu(), guide, question.temperature)
            finished = token == self.tokenizer.eos_token_id
            unread, cache = [token], step.cache
            said.append(token)
        text = self.tokenizer.decode(said, skip_special_tokens=True)
        return Answer(text, len(prompt), len(said), finished)

    @cached_property
    def _vocabulary(self) -> Any:
        return llguidance.hf.from_tokenizer(self.tokenizer, self.network.config.vocab_size)

    def _guide(self, schema: Mapping[str, Any]) -> Any:
        # Without spaces, as it was trained; and a small model can lose itself in them.
        grammar = llguidance.LLMatcher.grammar_from_json_schema(
            json.dumps(schema), defaults={"whitespace_flexible": False}
        )
        guide = llguidance.LLMatcher(self._vocabulary, grammar, log_level=0)
        if guide.is_error():
            raise Problem(f"That schema cannot be followed: {guide.get_error()[:200]}")
        return guide

    def _tokens(self, messages: Messages, *, open_ended: bool) -> list[int]:
        encoded = self.tokenizer.apply_chat_template(
            messages, add_generation_prompt=open_ended, return_dict=True
        )
        return list(encoded["input_ids"])

    def _tensor(self, tokens: list[int]) -> Any:
        return torch.tensor([tokens], device=self.network.device)


def packed(network: Any) -> bytes:
    """Its adapter."""
    content = io.BytesIO()
    with TemporaryDirectory() as folder, ZipFile(content, "w") as archive:
        network.save_pretrained(folder, save_embedding_layers=False)
        for name in ADAPTER_FILES:
            archive.writestr(ZipInfo(name), Path(folder, name).read_bytes())
    return content.getvalue()


def _pick(logits: Any, guide: Any, temperature: float) -> int:
    if guide is not None:
        allowed = torch.frombuffer(bytearray(guide.compute_logit_bias()), dtype=torch.uint8)
        logits = logits.masked_fill(allowed[: len(logits)] == 0, float("-inf"))
    if temperature > 0.01:
        token = int(torch.multinomial(torch.softmax(logits / temperature, 0), 1))
    else:
        token = int(logits.argmax())
    if guide is not None:
        guide.consume_token(token)
    return token
