"""From reports and feedback to a model that loads."""

import json
import shutil
from pathlib import Path

import pytest

from litbrief.v1.report_pb2 import MODE_THINKING
from tests.feedback.support import consent, prefer, rate
from tests.support.deployment import litbrief
from tests.training import site
from tests.training.site import data, quick

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
# Short, as is the prompt, so that a step takes seconds on a CPU.
PAPERS = {
    "Drought and quillwort": "Drought reduced quillwort growth by 40% in shallow lakes.",
    "Geese and quillwort": "Grazing by geese removed a third of the quillwort rosettes.",
}
TEMPLATE = "<section_references>{refs_json}</section_references>\n{query}"
QUESTIONS = {
    "sft": "How does drought affect quillwort growth in lakes?",
    "dpo": "How many quillwort rosettes do geese remove?",
}


@pytest.mark.training
async def test_reports_and_feedback_become_a_model_that_loads(tmp_path):
    import torch
    from transformers import AutoModelForCausalLM, AutoTokenizer

    await export(tmp_path)
    few_steps = "--max-steps=4", "--accumulation=1", "--save-steps=3"
    sft = "train", "sft", tmp_path / "sft", "-o", tmp_path / "tuned", f"--model={MODEL}"
    sft += (*few_steps, "--learning-rate=5e-5")
    tuned = litbrief(*sft).stdout.strip()
    losses = [step["loss"] for step in steps_in(tmp_path / "tuned")]
    assert losses[-1] < 0.7 * losses[0]
    assert list(tmp_path.glob("tuned/checkpoints/*/checkpoint-3/optimizer.pt"))
    shutil.rmtree(tmp_path / "tuned/checkpoints")

    dpo = "train", "dpo", tmp_path / "dpo", "-o", tmp_path / "final", f"--model={tuned}"
    final = Path(litbrief(*dpo, *few_steps, "--lora-rank=8").stdout.strip())
    steps = steps_in(tmp_path / "final")
    assert steps[-1]["rewards/margins"] > steps[0]["rewards/margins"] + 0.1
    assert steps[-1]["loss"] < steps[0]["loss"]
    print("SFT loss", losses, "DPO margin", [step["rewards/margins"] for step in steps])

    assert not (final / "adapter_config.json").exists()
    model, start = map(AutoModelForCausalLM.from_pretrained, (final, tuned))
    assert model.dtype == torch.bfloat16
    assert not all(map(torch.equal, model.parameters(), start.parameters()))
    (example,) = site.lines_of(tmp_path / "sft/train.jsonl")
    prompt = AutoTokenizer.from_pretrained(final).apply_chat_template(
        example["prompt"], add_generation_prompt=True, return_tensors="pt"
    )
    assert model.float()(**prompt).logits.isfinite().all()


async def export(folder):
    (template := folder / "prompt.txt").write_text(TEMPLATE)
    records = [{"title": title, "abstract": text} for title, text in PAPERS.items()]
    (papers := folder / "papers.jsonl").write_text("\n".join(map(json.dumps, records)))
    async with site.campus_with_a_model(
        folder / "home", examples=False, prompt_file=template
    ) as campus:
        user = await campus.user()
        await user.add(papers)
        await consent(user)
        thought = await user.ask(QUESTIONS["sft"], mode=MODE_THINKING)
        await rate(user, thought, "up")
        await prefer(user, thought, await user.ask(QUESTIONS["sft"]))
        await user.ask(QUESTIONS["dpo"])

        queries = folder / "queries.jsonl"
        await data(campus, "queries", "-o", queries, "--dpo-share=0.5")
        assert {q["split"]: q["question"] for q in site.lines_of(queries)} == QUESTIONS
        await data(campus, "sft", queries, "-o", folder / "sft", prompt_file=template)
        with (
            quick(site.write_badly) as poor,
            quick(site.prefer_citations) as judge,
            quick(site.prefer_citations) as other,
        ):
            options = site.pair_options(campus.model, poor, judge, other)
            await data(campus, "dpo", queries, "-o", folder / "dpo", *options, prompt_file=template)


def steps_in(folder):
    return json.loads((folder / "training.json").read_text())["steps"]
