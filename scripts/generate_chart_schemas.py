"""Generate each chart's values.schema.json from its values.yaml and the documented settings.

Run it as `python -m scripts.generate_chart_schemas`.
"""

import json
import re
from pathlib import Path
from typing import Any

import yaml

from scripts import generate_settings_page

CHARTS = Path(__file__).resolve().parents[1] / "charts"
TYPES = {bool: "boolean", int: "integer", float: "number", str: "string", list: "array"}
# These are Kubernetes' own structures, which the API server checks.
OPEN = {"resources", "securityContext", "annotations", "labels", "nodeSelector"}


def exceptions() -> dict[str, Any]:
    documented = re.findall(r"^\| `LITBRIEF_(\w+)`", generate_settings_page.render(), re.MULTILINE)
    names = sorted({name.lower() for name in documented})
    by_setting = {"type": "object", "propertyNames": {"enum": names}}
    reference = describe("", {"name": "", "key": ""}, {}) | {"required": ["name", "key"]}
    return {
        "settings": by_setting
        | {"additionalProperties": {"type": ["string", "number", "boolean"]}},
        "secretSettings": by_setting | {"additionalProperties": reference},
        "engine": {"enum": ["vllm", "tgi"]},
        "noticeSeconds": {"type": "integer", "minimum": 1},
        "tokens": {"type": "integer", "minimum": 1},
    }


def describe(key: str, default: Any, special: dict[str, Any]) -> dict[str, Any]:
    if key in special:
        return {"$ref": f"#/definitions/{key}"}
    if key in OPEN:
        return {"type": "object"}
    if not isinstance(default, dict):
        return {"type": TYPES[type(default)]}
    properties = {name: describe(name, value, special) for name, value in default.items()}
    return {"type": "object", "additionalProperties": False, "properties": properties}


def render() -> dict[Path, str]:
    files, special = {}, exceptions()
    for path in CHARTS.glob("*/values.yaml"):
        schema = describe("", yaml.safe_load(path.read_text()), special)
        schema["properties"]["global"] = {"type": "object"}  # which a parent chart passes down
        used = json.dumps(schema)
        schema["definitions"] = {key: special[key] for key in special if f'/{key}"' in used}
        schema["$schema"] = "http://json-schema.org/draft-07/schema#"
        files[path.with_name("values.schema.json")] = json.dumps(schema, indent=1) + "\n"
    return files


if __name__ == "__main__":
    for path, text in render().items():
        path.write_text(text)
