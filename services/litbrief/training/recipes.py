"""The settings that Ai2 published for AstaBrief, for eight GPUs with one example on each."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Recipe:
    stage: Literal["sft", "dpo"]
    epochs: float
    warmup_share: float
    accumulation: int
    max_length: int
    learning_rate: float = 5e-6
    # Of the length-normalised DPO loss, which is why it is so far above the usual 0.1.
    beta: float = 10
    # Unset, every weight is trained, as Ai2 did.
    lora_rank: int | None = None
    max_steps: int | None = None
    seed: int = 42


SFT = Recipe("sft", epochs=5, warmup_share=0.03, accumulation=4, max_length=32_768)
DPO = Recipe("dpo", epochs=7, warmup_share=0.1, accumulation=8, max_length=16_000)
BASE_MODEL = "Qwen/Qwen3-8B"
# Adapters start from zero, and barely move at the rate for whole weights.
LORA_LEARNING_RATES = {"sft": 1e-4, "dpo": 2e-5}
