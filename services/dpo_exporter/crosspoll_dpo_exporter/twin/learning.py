"""Trains a LoRA adapter by DPO, and tests it beside the current twin."""

from collections.abc import Sequence
from tempfile import TemporaryDirectory
from typing import Any

import torch
from datasets import Dataset
from peft import LoraConfig
from transformers import set_seed
from trl import DPOConfig, DPOTrainer

from crosspoll_dpo_exporter.judging import is_usable
from crosspoll_dpo_exporter.twin.lesson import Lesson, Report
from crosspoll_dpo_exporter.twin.model import LanguageModel, packed
from crosspoll_dpo_exporter.twin.speaking import Question
from crosspoll_events.guesses import guesses_up_to
from crosspoll_events.training import HeldOutScore
from crosspoll_llm.schemas import for_openai

SEED = 1
TRIAL_ANSWERS = 3
TOKENS_A_PREDICTION = 300

Row = dict[str, Any]


def learn(lesson: Lesson) -> Report:
    """One model is in memory at a time, and each is tested as it would be served."""
    current = lesson.current
    before = _margins(
        LanguageModel(current.base_model, current.weights)
        if current
        else LanguageModel(lesson.base_model),
        lesson.held_out,
    )
    weights = _train(lesson)
    candidate = LanguageModel(lesson.base_model, weights)
    after, trials = _margins(candidate, lesson.held_out), lesson.held_out[-TRIAL_ANSWERS:]
    return Report(
        weights=weights,
        scores=tuple(
            HeldOutScore(pair_id=row["metadata"]["id"], current=old, candidate=new)
            for row, old, new in zip(lesson.held_out, before, after, strict=True)
        ),
        answers_tried=len(trials),
        answers_valid=sum(_answers_usably(candidate, row, lesson.most) for row in trials),
    )


def _train(lesson: Lesson) -> bytes:
    set_seed(SEED)
    model, on_gpu = LanguageModel(lesson.base_model), torch.cuda.is_available()
    with TemporaryDirectory() as folder:
        trainer = DPOTrainer(
            model.network,
            args=DPOConfig(
                output_dir=folder,
                # DPO alone only ranks. The second loss teaches the form, and the words themselves.
                loss_type=["sigmoid", "sft"],
                loss_weights=[0.2, 1.0],
                learning_rate=1e-3,
                num_train_epochs=lesson.epochs,
                per_device_train_batch_size=1,
                max_length=None,  # A prompt that was cut would lose its answers.
                bf16=_has_fast_bfloat16(),
                use_cpu=not on_gpu,
                save_strategy="no",
                report_to="none",
                seed=SEED,
            ),
            train_dataset=Dataset.from_list(lesson.training),
            processing_class=model.tokenizer,
            peft_config=LoraConfig(
                r=8, lora_alpha=16, target_modules="all-linear", task_type="CAUSAL_LM"
            ),
        )
        trainer.train()
    return packed(trainer.model)


def _has_fast_bfloat16() -> bool:
    if torch.cuda.is_available():
        return bool(torch.cuda.is_bf16_supported())
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def _margins(model: LanguageModel, rows: Sequence[Row]) -> list[float]:
    return [
        model.liking(row["prompt"], row["chosen"]) - model.liking(row["prompt"], row["rejected"])
        for row in rows
    ]


def _answers_usably(model: LanguageModel, row: Row, most: int) -> bool:
    """Asked as the predictor asks."""
    schema = for_openai(guesses_up_to(most))
    answer = model.answer(Question(row["prompt"], TOKENS_A_PREDICTION * most, schema))
    return is_usable(answer.text, most)
