"""SFT and DPO on TRL, in one process or under `accelerate launch`. It needs the extra `train`."""

import hashlib
import json
import os
import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch
from datasets import Dataset
from peft import AutoPeftModelForCausalLM, LoraConfig
from transformers import AutoModelForCausalLM, AutoTokenizer
from trl import DPOConfig, DPOTrainer, SFTConfig, SFTTrainer

from litbrief.errors import FailedPrecondition, InvalidArgument
from litbrief.evaluation.files import read_records
from litbrief.training.recipes import Recipe

_REPLIES = {"sft": ("completion",), "dpo": ("chosen", "rejected")}


def train(
    recipe: Recipe, examples: Path, model: str, folder: Path, *, save_steps: int
) -> dict[str, Any] | None:
    """Leaves the model in `folder`/model. The main process gets the run's record."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    run = _run_id(recipe, examples, model)
    checkpoints = folder / "checkpoints" / run
    tokenizer = _tokenizer(model)
    # `datasets` would keep its copies of the examples in a cache that nobody clears.
    with tempfile.TemporaryDirectory(dir=folder, prefix=".examples-") as cache:
        dataset, too_long = _dataset(recipe, examples, tokenizer, cache)
        trainer = _trainer(recipe, model, tokenizer, dataset, checkpoints, save_steps)
        trainer.train(resume_from_checkpoint=_last_checkpoint(checkpoints))
    trainer.save_model(str(checkpoints / "final"))
    trainer.accelerator.end_training()
    if not trainer.is_world_process_zero():
        return None
    record = {
        "run": run,
        "base_model": model,
        "recipe": asdict(recipe),
        "examples": len(dataset),
        "too_long": too_long,
        "steps": [step for step in trainer.state.log_history if "loss" in step],
    }
    _publish(checkpoints / "final", folder / "model", tokenizer, lora=bool(recipe.lora_rank))
    (folder / "training.json").write_text(json.dumps(record, indent=2) + "\n")
    return record


def _run_id(recipe: Recipe, examples: Path, model: str) -> str:
    """A new export never resumes from weights that have seen an older one."""
    with examples.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256")
    weights = [file.stat().st_mtime_ns for file in sorted(Path(model).glob("*.safetensors"))]
    digest.update(repr((recipe, model, weights)).encode())
    return digest.hexdigest()[:12]


def _last_checkpoint(checkpoints: Path) -> str | None:
    """The trainer writes its state last, so a checkpoint without it was cut short."""
    whole = [state.parent for state in checkpoints.glob("checkpoint-*/trainer_state.json")]
    last = max(whole, key=lambda path: int(path.name.rpartition("-")[2]), default=None)
    return str(last) if last else None


def _tokenizer(model: str) -> Any:
    try:
        tokenizer = AutoTokenizer.from_pretrained(model)
    except (OSError, ValueError) as error:
        cause = str(error).partition("\n")[0]
        raise FailedPrecondition(f"cannot load {model}: {cause}") from None
    if not tokenizer.chat_template:
        raise FailedPrecondition(f"{model} has no chat template, which Fast needs")
    return tokenizer


def _dataset(recipe: Recipe, path: Path, tokenizer: Any, cache: str) -> tuple[Any, int]:
    """Without the examples that are too long: cut short, they would teach reports with no end."""
    replies, too_long = _REPLIES[recipe.stage], 0
    columns = ("prompt", *replies)

    def fitting() -> Iterator[dict[str, Any]]:
        nonlocal too_long
        for number, record in enumerate(read_records(path), 1):
            if not (isinstance(record, dict) and all(_is_chat(record.get(c)) for c in columns)):
                raise InvalidArgument(
                    f"{path}, record {number}: expected messages under {', '.join(columns)}, "
                    f"as `litbrief data {recipe.stage}` writes them"
                )
            chats = [record["prompt"] + record[reply] for reply in replies]
            tokens = tokenizer.apply_chat_template(chats, return_dict=False)
            if max(map(len, tokens)) > recipe.max_length:
                too_long += 1
            else:
                yield {name: record[name] for name in columns}

    kept = Path(cache, "examples.jsonl")
    with kept.open("w") as file:
        file.writelines(json.dumps(example) + "\n" for example in fitting())
    if not kept.stat().st_size:
        raise InvalidArgument(f"{path} has no example of at most {recipe.max_length:,} tokens")
    return Dataset.from_json(str(kept), cache_dir=cache), too_long


def _is_chat(value: object) -> bool:
    match value:
        case [*_, {"role": str(), "content": str()}]:
            return True
    return False


def _trainer(
    recipe: Recipe, model: str, tokenizer: Any, dataset: Any, checkpoints: Path, save_steps: int
) -> Any:
    gpu = torch.cuda.is_available()
    bf16 = gpu and torch.cuda.is_bf16_supported()
    # Whole weights, their gradients and Adam's state are too much for one GPU.
    shard = gpu and not recipe.lora_rank and int(os.environ.get("WORLD_SIZE", "1")) > 1
    # Steps of 5e-6 are lost in 16 bits, so weights that are trained stay in 32.
    dtype = torch.bfloat16 if bf16 and recipe.lora_rank else torch.float32
    arguments: dict[str, Any] = {
        "output_dir": str(checkpoints),
        "num_train_epochs": recipe.epochs,
        "max_steps": recipe.max_steps or -1,
        "learning_rate": recipe.learning_rate,
        "lr_scheduler_type": "linear",
        "warmup_steps": recipe.warmup_share,
        "per_device_train_batch_size": 1,
        "gradient_accumulation_steps": recipe.accumulation,
        "max_length": recipe.max_length,
        "seed": recipe.seed,
        "model_init_kwargs": {"dtype": dtype, "device_map": None},
        "bf16": bf16,
        "use_cpu": not gpu,
        "gradient_checkpointing": gpu and not shard,
        "save_steps": save_steps,
        "save_total_limit": 2,
        "logging_steps": 1,
        "report_to": "none",
    }
    if shard:
        arguments |= {"fsdp": True, "fsdp_config": {"activation_checkpointing": True}}
    common = {"train_dataset": dataset, "processing_class": tokenizer}
    if rank := recipe.lora_rank:
        common["peft_config"] = LoraConfig(
            r=rank, lora_alpha=2 * rank, target_modules="all-linear", task_type="CAUSAL_LM"
        )
    if recipe.stage == "sft":
        return SFTTrainer(model, args=SFTConfig(**arguments), **common)
    loss = {"loss_type": ["sigmoid_norm"], "beta": recipe.beta}
    return DPOTrainer(model, args=DPOConfig(**arguments, **loss), **common)


def _publish(trained: Path, target: Path, tokenizer: Any, *, lora: bool) -> None:
    """Whole BF16 weights, with any adapter merged in, as a model server wants them."""
    loader = AutoPeftModelForCausalLM if lora else AutoModelForCausalLM
    model = loader.from_pretrained(str(trained), dtype=torch.float32)
    model = (model.merge_and_unload() if lora else model).to(torch.bfloat16)
    model.config.use_cache = True
    draft = trained.with_name("model")
    model.save_pretrained(draft)
    tokenizer.save_pretrained(draft)
    for file in draft.iterdir():
        file.chmod(0o644)  # the model's pod runs as another user
    shutil.rmtree(target, ignore_errors=True)
    draft.rename(target)
    shutil.rmtree(trained)
