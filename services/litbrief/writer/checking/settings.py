from pydantic import Field

from litbrief.runtime.settings import Settings


class CheckerSettings(Settings):
    """The writer's checker."""

    checker_model: str = Field(
        "cross-encoder/nli-deberta-v3-xsmall",
        description="The model that compares claims with sources: the default, or a repository or "
        "folder of a three-way NLI cross-encoder with `onnx/model.onnx`.",
    )
    checker_threads: int = Field(1, ge=1, description="The CPU threads that this model may use.")
    checker_embedder: str = Field(
        "Xenova/all-MiniLM-L6-v2@751bff37182d3f1213fa05d7196b954e230abad9",
        description="Where the checker finds all-MiniLM-L6-v2, which matches claims to source "
        "sentences: a repository or a folder.",
    )
