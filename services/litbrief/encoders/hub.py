"""Model files, from a folder or from the Hugging Face hub."""

from pathlib import Path

from litbrief.errors import FailedPrecondition


def model_file(model: str, filename: str) -> Path:
    """One file of `model`, which is a folder, "owner/name" or "owner/name@revision".

    A cached file is used without asking the hub, so a site that has pulled never calls out.
    """
    if Path(model).is_dir():
        if not (path := Path(model, filename)).is_file():
            raise FailedPrecondition(f"{model} has no {filename}", reason="MODEL_MISSING")
        return path

    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    repository, _, revision = model.partition("@")
    try:
        cached = try_to_load_from_cache(repository, filename, revision=revision or None)
        if isinstance(cached, str):
            return Path(cached)
        return Path(hf_hub_download(repository, filename, revision=revision or None))
    except Exception as error:
        raise FailedPrecondition(
            f"cannot get {filename} of {model} ({type(error).__name__}): "
            "run `litbrief models pull` where the hub can be reached, or name a folder",
            reason="MODEL_MISSING",
        ) from error
