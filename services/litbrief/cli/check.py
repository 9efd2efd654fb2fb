import json
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from litbrief.cli import options
from litbrief.cli.json_lines import read_json_lines
from litbrief.cli.session import command, connect
from litbrief.cli.terminal import progress_bar, write
from litbrief.reports.labels import label
from litbrief.text import clean
from litbrief.v1.check_pb2 import CheckClaimsRequest, Claim, Drift, Judgement, Verdict

_BATCH_CLAIMS = 32
_BATCH_CHARS = 1_000_000
_BATCH_SECONDS = 900


@command
async def check(
    file: Annotated[Path, typer.Argument(metavar="FILE", allow_dash=True)],
    server: options.Server = None,
) -> None:
    """Judge claims against their sources.

    Reads JSON lines of {id, claim, source}, and writes {id, verdict, support, evidence, drift}.
    """
    pairs = list(read_json_lines(file, "claim", "source"))
    done = 0
    async with connect(server, "writer") as client:
        with progress_bar("Checking") as show:
            for batch in _batches(pairs):
                claims = [Claim(text=clean(p["claim"]), source=clean(p["source"])) for p in batch]
                request = CheckClaimsRequest(claims=claims)
                reply = await client.checks.CheckClaims(request, timeout=_BATCH_SECONDS)
                for pair, judgement in zip(batch, reply.judgements, strict=True):
                    done += 1
                    write(json.dumps({"id": pair.get("id", done)} | _fields(judgement)) + "\n")
                show(done, len(pairs))


def _batches(pairs: list[dict[str, Any]]) -> Iterator[list[dict[str, Any]]]:
    batch: list[dict[str, Any]] = []
    for pair in pairs:
        size = sum(len(other["source"]) for other in (*batch, pair))
        if batch and (len(batch) == _BATCH_CLAIMS or size > _BATCH_CHARS):
            yield batch
            batch = []
        batch.append(pair)
    if batch:
        yield batch


def _fields(judgement: Judgement) -> dict[str, object]:
    return {
        "verdict": label(Verdict, judgement.verdict),
        "support": round(judgement.support, 4) if judgement.HasField("support") else None,
        "evidence": [
            {"text": found.text, "start": found.start, "end": found.end}
            for found in judgement.evidence
        ],
        "drift": list(dict.fromkeys(label(Drift.Kind, drift.kind) for drift in judgement.drift)),
        "wordings": [
            {
                "kind": label(Drift.Kind, drift.kind),
                "claim": drift.claim_wording,
                "source": drift.source_wording,
            }
            for drift in judgement.drift
        ],
    }
