"""Write the reference half of docs/api.md from the protos of the gateway's public services."""

import asyncio
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import grpc
from google.protobuf.descriptor import Descriptor, EnumDescriptor, FieldDescriptor
from google.protobuf.descriptor_pb2 import FieldDescriptorProto, FileDescriptorSet
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import (
    ProtoReflectionDescriptorDatabase,
)

from litbrief.runtime import contracts, telemetry
from litbrief.serving import run_services

ROOT = Path(__file__).resolve().parents[1]
PAGE = ROOT / "docs/api.md"
MARK = "<!-- scripts/generate_api_page.py writes the rest of this page from the protos. -->\n"
PACKAGE = "litbrief.v1."

Type = Descriptor | EnumDescriptor


async def public_services() -> list[str]:
    """As a gateway lists them."""

    def listed(address: str) -> list[str]:
        with grpc.insecure_channel(address) as channel:
            return list(ProtoReflectionDescriptorDatabase(channel).get_services())

    with tempfile.TemporaryDirectory() as home:
        async with run_services(["gateway"], {"home": home}, one_off=True) as host:
            names = await asyncio.to_thread(listed, host.addresses["gateway"])
    return sorted(name.removeprefix(PACKAGE) for name in names if name.startswith(PACKAGE))


def comments() -> dict[str, str]:
    """By full name. Generated code has none, so they come from protoc."""
    with tempfile.NamedTemporaryFile() as output:
        protoc = [sys.executable, "-m", "grpc_tools.protoc", f"-I{ROOT / 'protos'}"]
        protos = ROOT.glob("protos/litbrief/v1/*.proto")
        subprocess.run([*protoc, "--include_source_info", f"-o{output.name}", *protos], check=True)
        files = FileDescriptorSet.FromString(output.read()).file
    found = {}
    for file in files:
        for location in file.source_code_info.location:
            if location.leading_comments and len(location.path) % 2 == 0:
                node: Any = file
                names = [file.package]
                for field, index in zip(location.path[::2], location.path[1::2], strict=True):
                    node = getattr(node, node.DESCRIPTOR.fields_by_number[field].name)[index]
                    names.append(node.name)
                text = " ".join(location.leading_comments.split())
                found[".".join(names)] = re.sub(r"[|<*]", r"\\\g<0>", text)
    return found


def reference(services: list[str]) -> Iterator[str]:
    said, types = comments(), dict[str, Type]()

    def link(kind: Type) -> str:
        if not kind.full_name.startswith(PACKAGE):
            return f"`{kind.name}`"
        if (name := kind.full_name.removeprefix(PACKAGE)) not in types:
            types[name] = kind
            for field in getattr(kind, "fields", []):
                type_of(field)
        return f"[{name}](#{name.lower().replace('.', '')})"

    def type_of(field: FieldDescriptor) -> str:
        kind = field.message_type or field.enum_type
        scalar = FieldDescriptorProto.Type.Name(field.type).removeprefix("TYPE_").lower()
        return ("list of " if field.is_repeated else "") + (link(kind) if kind else scalar)

    yield "\n## Methods"
    for service in map(contracts.service_named, services):
        yield f"\n### {service.name}\n\n{said.get(service.full_name, '')}\n"
        yield "| Method | Takes | Returns | |\n|---|---|---|---|"
        for method in service.methods:
            takes = "stream of " * method.client_streaming + link(method.input_type)
            returns = "stream of " * method.server_streaming + link(method.output_type)
            yield f"| `{method.name}` | {takes} | {returns} | {said.get(method.full_name, '')} |"

    yield "\n## Messages"
    for name, kind in sorted(types.items()):
        about = said.get(kind.full_name)
        yield f"\n### {name}\n" + (f"\n{about}\n" if about else "")
        if isinstance(kind, EnumDescriptor):
            yield "| Value | |\n|---|---|"
            for value in kind.values:
                yield f"| `{value.name}` | {said.get(f'{kind.full_name}.{value.name}', '')} |"
        else:
            yield "| Field | Type | |\n|---|---|---|" if kind.fields else "It has no fields."
            for field in kind.fields:
                yield f"| `{field.name}` | {type_of(field)} | {said.get(field.full_name, '')} |"


def page(services: list[str]) -> str:
    guide = PAGE.read_text("utf-8").partition(MARK)[0]
    return guide + MARK + "\n".join(reference(services)) + "\n"


if __name__ == "__main__":
    telemetry.configure_logging(None)
    PAGE.write_text(page(asyncio.run(public_services())), "utf-8")
