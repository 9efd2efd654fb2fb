import os
import sys
from contextlib import redirect_stdout
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from litbrief.cli.terminal import say, write
from litbrief.errors import FailedPrecondition, InvalidArgument
from litbrief.text import counted
from litbrief.training import recipes
from litbrief.training.dataset import EXAMPLES_FILE

app = typer.Typer()

_EXTRA = ("torch", "transformers", "trl", "accelerate", "peft", "datasets")


def _add_command(published: recipes.Recipe, base_model: str | None, summary: str) -> None:
    @app.command(published.stage, help=summary)
    def train(
        data: Annotated[Path, typer.Argument(metavar="DATA", exists=True)],
        folder: Annotated[
            Path,
            typer.Option("--output", "-o", metavar="FOLDER", help="For checkpoints and the model."),
        ],
        model: Annotated[
            str | None, typer.Option(metavar="NAME", help="A folder or a hub id to start from.")
        ] = base_model,
        lora_rank: Annotated[
            int | None, typer.Option(min=1, help="Train LoRA adapters, not every weight.")
        ] = None,
        epochs: Annotated[float, typer.Option(min=0.001)] = published.epochs,
        learning_rate: Annotated[
            float | None, typer.Option(min=0, help="Unset, 5e-6, or more with LoRA.")
        ] = None,
        accumulation: Annotated[
            int, typer.Option(min=1, help="Examples on each GPU in one step.")
        ] = published.accumulation,
        max_length: Annotated[
            int, typer.Option(min=1, help="Leave out examples of more tokens.")
        ] = published.max_length,
        max_steps: Annotated[int | None, typer.Option(min=1, help="In place of epochs.")] = None,
        save_steps: Annotated[int, typer.Option(min=1, help="Steps between checkpoints.")] = 100,
        seed: int = published.seed,
    ) -> None:
        if not model:
            raise InvalidArgument("give --model: the folder that `litbrief train sft` left")
        if learning_rate is None:
            with_lora = recipes.LORA_LEARNING_RATES[published.stage]
            learning_rate = with_lora if lora_rank else published.learning_rate
        recipe = replace(
            published,
            epochs=epochs,
            learning_rate=learning_rate,
            accumulation=accumulation,
            max_length=max_length,
            lora_rank=lora_rank,
            max_steps=max_steps,
            seed=seed,
        )
        _run(recipe, data / EXAMPLES_FILE if data.is_dir() else data, model, folder, save_steps)


def _run(recipe: recipes.Recipe, examples: Path, model: str, folder: Path, save_steps: int) -> None:
    if Path(model).resolve() == (folder / "model").resolve():
        raise InvalidArgument(
            "-o would replace the model that this starts from; name another folder"
        )
    os.environ.setdefault("HF_DATASETS_OFFLINE", "1")
    try:
        from litbrief.training.trainer import train
    except ModuleNotFoundError as error:
        if error.name not in _EXTRA:
            raise
        raise FailedPrecondition(
            f"training needs {error.name}, from an extra: in the clone, pip install '.[train]'"
        ) from None
    with redirect_stdout(sys.stderr):  # the trainer prints its progress
        record = train(recipe, examples, model, folder, save_steps=save_steps)
    if record:
        say(
            f"Trained on {counted(record['examples'], 'example')}, "
            f"and left out {record['too_long']:,} of over {recipe.max_length:,} tokens"
        )
        write(f"{folder / 'model'}\n")


_add_command(recipes.SFT, recipes.BASE_MODEL, "Fine-tune on `data sft`'s examples, or resume.")
_add_command(recipes.DPO, None, "Tune on `data dpo`'s preferences, or resume.")
