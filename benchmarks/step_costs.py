"""What checking a draft adds to one decoding step, on a GPU. It needs torch and no data.

The network has Qwen3-8B's shape and random BF16 weights, and each step is one CUDA graph. This
times the GPU alone, and not vLLM, whose scheduling and drafting come on top.
"""

import json
import statistics
from pathlib import Path

import torch
from torch.nn.functional import linear, rms_norm, scaled_dot_product_attention, silu

LAYERS, WIDTH, INNER, VOCABULARY = 36, 4096, 12_288, 151_936
HEADS, KV_HEADS, HEAD = 32, 8, 128
CONTEXT = 14_336  # fifty passages, and half of a report
STREAMS = (1, 4, 8, 16, 24)
DRAFTS = (0, 2, 4, 8, 16, 24, 32)


def measure(data: Path) -> dict:
    shapes = [
        ((HEADS + 2 * KV_HEADS) * HEAD, WIDTH),
        (WIDTH, WIDTH),
        (2 * INNER, WIDTH),
        (WIDTH, INNER),
    ]
    layers = [[_random(*shape) for shape in shapes] for _ in range(LAYERS)]
    unembedding = _random(VOCABULARY, WIDTH)
    milliseconds = {}
    for streams in STREAMS:
        caches = [_random(2, streams, CONTEXT, KV_HEADS, HEAD) for _ in range(LAYERS)]
        milliseconds[streams] = {
            draft: _time(layers, caches, unembedding, _random(streams, draft + 1, WIDTH))
            for draft in DRAFTS
        }
        del caches
        torch.cuda.empty_cache()
    return {"gpu": torch.cuda.get_device_name(), "step_ms_by_streams_and_draft": milliseconds}


def _random(*shape: int) -> torch.Tensor:
    return torch.empty(shape, device="cuda", dtype=torch.bfloat16).normal_(std=0.02)


def _step(layers, caches, unembedding, state):
    streams, tokens, _ = state.shape
    for (qkv, out, gate_up, down), cache in zip(layers, caches, strict=True):
        heads = linear(rms_norm(state, [WIDTH]), qkv).view(streams, tokens, -1, HEAD)
        queries, fresh = heads.split([HEADS, 2 * KV_HEADS], dim=2)
        cache[:, :, -tokens:] = fresh.unflatten(2, (2, KV_HEADS)).movedim(2, 0)
        # The heads that share keys become rows of one query, so that the cache is read once.
        # Rotary positions and the mask among a draft's own tokens are left out.
        rows = rms_norm(queries, [HEAD]).unflatten(2, (KV_HEADS, -1)).transpose(1, 2).flatten(2, 3)
        with torch.nn.attention.sdpa_kernel(torch.nn.attention.SDPBackend.FLASH_ATTENTION):
            seen = scaled_dot_product_attention(rows, *cache.transpose(2, 3))
        seen = seen.unflatten(2, (tokens, -1)).transpose(1, 2).reshape(streams, tokens, WIDTH)
        state = state + linear(seen, out)
        gate, up = linear(rms_norm(state, [WIDTH]), gate_up).chunk(2, dim=-1)
        state = state + linear(silu(gate) * up, down)
    return linear(rms_norm(state, [WIDTH]), unembedding).float().softmax(-1).argmax(-1)


@torch.inference_mode()
def _time(*inputs) -> float:
    _step(*inputs)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        _step(*inputs)
    times = []
    for _ in range(30):
        start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
        start.record()
        graph.replay()
        end.record()
        end.synchronize()
        times.append(start.elapsed_time(end))
    return round(statistics.median(times[5:]), 2)


if __name__ == "__main__":  # a GPU machine need not have litbrief installed
    print(json.dumps(measure(Path())))
