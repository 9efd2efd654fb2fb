"""Ai2's prompt comes through the user's own package index."""

import os
import zipfile

import pytest

from litbrief.errors import FailedPrecondition
from litbrief.writer import astabrief


def test_the_real_template_is_pulled_and_then_needs_no_index(tmp_path, monkeypatch):
    monkeypatch.setattr(astabrief, "cache_path", lambda: tmp_path / "prompt.txt")
    template = astabrief.pull()
    assert "{query}" in template
    assert "{refs_json}" in template
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    assert astabrief.pull() == template
    assert [path.name for path in tmp_path.iterdir()] == ["prompt.txt"]


def test_another_file_of_that_name_from_uvs_index_is_refused(tmp_path, monkeypatch):
    project = tmp_path / "index/ai2-scholar-qa"
    project.mkdir(parents=True)
    wheel = project / "ai2_scholar_qa-0.8.14-py3-none-any.whl"
    with zipfile.ZipFile(wheel, "w") as archive:
        about = "ai2_scholar_qa-0.8.14.dist-info"
        metadata = "Metadata-Version: 2.1\nName: ai2-scholar-qa\nVersion: 0.8.14\n"
        archive.writestr(f"{about}/METADATA", metadata)
        archive.writestr(f"{about}/WHEEL", "Wheel-Version: 1.0\n")
    (project / "index.html").write_text(f'<a href="{wheel.name}">{wheel.name}</a>')
    for name in [name for name in os.environ if name.startswith(("PIP_", "UV_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("UV_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("UV_DEFAULT_INDEX", project.parent.as_uri())
    monkeypatch.setattr(astabrief, "cache_path", lambda: tmp_path / "prompt.txt")
    with pytest.raises(FailedPrecondition, match="wrong sha256"):
        astabrief.pull()
    assert not astabrief.cache_path().exists()


def test_uvs_file_and_variables_name_the_indexes(tmp_path):
    path = tmp_path / "uv.toml"
    path.write_text(
        '[[index]]\nurl = "https://main.example"\ndefault = true\n'
        '[[index]]\nurl = "https://torch.example"\nexplicit = true\n'
    )
    environment = {"UV_CONFIG_FILE": str(path), "UV_INDEX": "lab=https://lab.example"}
    assert astabrief.uv_index_options(environment) == [
        "--index-url=https://main.example",
        "--extra-index-url=https://lab.example",
    ]
