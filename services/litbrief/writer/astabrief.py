"""AstaBrief's prompt, which is Ai2's text and so is fetched rather than shipped.

It is read out of Ai2's wheel, which is neither installed nor imported.
"""

import ast
import hashlib
import os
import re
import subprocess
import sys
import tempfile
import tomllib
import zipfile
from collections.abc import Mapping
from pathlib import Path

import platformdirs

from litbrief.errors import FailedPrecondition, InvalidArgument

REQUIREMENT = "ai2-scholar-qa==0.8.14"
_SHA256 = "72214cc0967307d68681dc0f90d85f9dc7cc232ac6fd1ea203a5389abd1924f8"
_MODULE, _CONSTANT = "scholarqa/llms/prompts.py", "UNIFIED_GENERATION_PROMPT"
_SLOT = re.compile(r"\{(query|refs_json|section_references)\}|\[(QUERY|SECTION_REFERENCES)\]")


def cache_path() -> Path:
    """Beside the hub's models, so that one HF_HOME carries all that `models pull` fetches."""
    from huggingface_hub.constants import HF_ASSETS_CACHE

    return Path(HF_ASSETS_CACHE, "litbrief", f"astabrief-{_SHA256[:12]}.txt")


def pull() -> str:
    """The template, downloaded if this machine does not have it."""
    path = cache_path()
    if not path.is_file():
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=path.parent) as folder:
                draft = Path(folder, path.name)
                draft.write_text(_constant(_download(Path(folder))), "utf-8")
                draft.replace(path)
        except (OSError, subprocess.TimeoutExpired, tomllib.TOMLDecodeError) as error:
            raise _missing(getattr(error, "strerror", None) or type(error).__name__) from None
    return path.read_text("utf-8")


def read_template(path: Path) -> str:
    template = path.read_text("utf-8-sig", "replace")
    slots = {(found[1] or found[2]).lower() for found in _SLOT.finditer(template)}
    if "query" not in slots or len(slots) < 2:
        raise InvalidArgument(
            "LITBRIEF_PROMPT_FILE: the template needs both {query} and {refs_json}",
            reason="BAD_SETTING",
        )
    return template


def fill(template: str, question: str, references: str) -> str:
    """In one pass, so that braces in a question or a passage stay text."""
    return _SLOT.sub(lambda slot: question if "query" in slot[0].lower() else references, template)


def uv_index_options(environment: Mapping[str, str]) -> list[str]:
    """pip's options for the indexes that uv is set to use. pip reads its own settings itself."""
    default, extra = "", []
    for path in _uv_files(environment):  # the nearest comes last, and wins
        table = tomllib.loads(path.read_text("utf-8"))
        for scope in (table, table.get("pip", {})):
            default = scope.get("index-url", default)
            extra += scope.get("extra-index-url", [])
        for index in table.get("index", []):
            if index.get("default"):
                default = index["url"]
            elif not index.get("explicit"):
                extra.append(index["url"])
    default = environment.get("UV_DEFAULT_INDEX") or environment.get("UV_INDEX_URL") or default
    extra += (
        f"{environment.get('UV_INDEX', '')} {environment.get('UV_EXTRA_INDEX_URL', '')}".split()
    )
    options = [("--index-url", default)] + [("--extra-index-url", url) for url in extra]
    # uv lets an index be written as name=url.
    return [f"{option}={re.sub(r'^[A-Za-z0-9_.-]+=', '', url)}" for option, url in options if url]


def _uv_files(environment: Mapping[str, str]) -> list[Path]:
    if named := environment.get("UV_CONFIG_FILE"):
        return [Path(named)]
    user = environment.get("XDG_CONFIG_HOME") or Path("~/.config").expanduser()
    folders = [Path("/etc/uv"), platformdirs.site_config_path("uv"), Path(user, "uv"), Path.cwd()]
    return [path for folder in folders if (path := Path(folder, "uv.toml")).is_file()]


def _download(folder: Path) -> Path:
    command = [sys.executable, "-P", "-m", "pip", "download", REQUIREMENT, f"--dest={folder}"]
    command += ["--no-deps", "--only-binary=:all:", "--no-input", "--retries=1", "--timeout=15"]
    command += ["--disable-pip-version-check", *uv_index_options(os.environ)]
    done = subprocess.run(command, capture_output=True, timeout=120, check=False)
    wheel = next(folder.glob("*.whl"), None)
    if done.returncode or not wheel:
        raise _missing("the package index is out of reach, or does not have it")
    if hashlib.sha256(wheel.read_bytes()).hexdigest() != _SHA256:
        raise _missing("the package index sent a file with the wrong sha256")
    return wheel


def _constant(wheel: Path) -> str:
    with zipfile.ZipFile(wheel) as archive:
        module = ast.parse(archive.read(_MODULE))
    (value,) = (
        node.value
        for node in module.body
        if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == _CONSTANT
    )
    return str(ast.literal_eval(value))


def _missing(cause: str) -> FailedPrecondition:
    return FailedPrecondition(
        f"cannot get AstaBrief's prompt from {REQUIREMENT} ({cause}): run `litbrief models pull` "
        "where a package index can be reached, or set LITBRIEF_PROMPT_PROFILE=generic",
        reason="PROMPT_MISSING",
    )
