"""Generate docs/configuration.md from the settings classes."""

import importlib
from pathlib import Path

from pydantic.fields import FieldInfo

from litbrief.runtime.settings import Settings

ROOT = Path(__file__).resolve().parents[1]
PAGE = ROOT / "docs/configuration.md"
INTRODUCTION = """# Configuration

Every setting is an environment variable, and a command's option wins over it. Traces are exported
by OTLP over gRPC when `OTEL_EXPORTER_OTLP_ENDPOINT` is set. Downloaded models are cached under
`HF_HOME`. `scripts/generate_settings_page.py` writes this page.
"""


def render() -> str:
    for path in (ROOT / "services").rglob("*.py"):
        if "(Settings):" in path.read_text():
            importlib.import_module(
                ".".join(path.relative_to(ROOT / "services").with_suffix("").parts)
            )
    kinds = sorted(
        Settings.__subclasses__(),
        key=lambda kind: ("runtime" not in kind.__module__, kind.__module__),
    )
    return "\n".join([INTRODUCTION, *map(_table, kinds)])


def _table(kind: type[Settings]) -> str:
    heading = (kind.__doc__ or kind.__name__).strip().splitlines()[0].rstrip(".")
    rows = "".join(
        f"| `LITBRIEF_{name.upper()}` | {_default(field)} | {field.description} |\n"
        for name, field in kind.model_fields.items()
    )
    return f"## {heading}\n\n| Variable | Default | Meaning |\n|---|---|---|\n{rows}"


def _default(field: FieldInfo) -> str:
    if field.default_factory or field.default in (None, ""):
        return ""  # the description says what unset means
    return f"`{str(field.default).lower() if isinstance(field.default, bool) else field.default}`"


if __name__ == "__main__":
    PAGE.write_text(render())
