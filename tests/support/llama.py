"""A real model on a real server: SmolLM2-135M on llama.cpp. Its prose is poor; its path is real."""

import json
import tempfile
import urllib.request
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import safetensors
from filelock import FileLock

from litbrief.encoders.hub import model_file
from tests.support.programs import PROGRAMS, Process, free_port, install

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct@12fd25f77366fa6b3b4b768ec3050bf629380bac"


@contextmanager
def running_llama(context_tokens=4096):
    """A `Process` with `.url`."""
    server = install("llama", "llama.cpp * cpu*") / "bin/llama-server"
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    command = [server, "--model", _weights(), "--host", "127.0.0.1", "--port", str(port)]
    # One thread: llama.cpp's threads spin while they wait, which is ruinous on a busy machine.
    command += ["--ctx-size", str(context_tokens), "--parallel", "1", "--threads", "1"]
    command += ["--seed", "1"]
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def ready():
        with direct.open(f"{url}/health", timeout=5):
            return True

    with (
        tempfile.TemporaryDirectory() as folder,
        Process(command, ready=ready, log=Path(folder, "llama.log")) as process,
    ):
        process.url = url
        yield process


def _weights():
    path = PROGRAMS / "smollm2-135m-q8.gguf"
    with FileLock(path.with_suffix(".lock")):
        if not path.exists():
            _convert(draft := path.with_suffix(".draft"))
            draft.rename(path)
    return path


def _convert(path):
    """The hub has the model only as safetensors, and conda-forge's llama.cpp has no converter."""
    import gguf

    config = _json("config.json")
    out = gguf.GGUFWriter(path, "llama")
    out.add_block_count(config["num_hidden_layers"])
    out.add_context_length(config["max_position_embeddings"])
    out.add_embedding_length(config["hidden_size"])
    out.add_feed_forward_length(config["intermediate_size"])
    out.add_head_count(config["num_attention_heads"])
    out.add_head_count_kv(config["num_key_value_heads"])
    out.add_layer_norm_rms_eps(config["rms_norm_eps"])
    out.add_rope_freq_base(config["rope_theta"])

    tokenizer = _json("tokenizer.json")
    ids, merges = tokenizer["model"]["vocab"], tokenizer["model"]["merges"]
    tokens = sorted(ids, key=ids.get)
    control = {added["content"] for added in tokenizer["added_tokens"] if added["special"]}
    kinds = gguf.TokenType
    out.add_tokenizer_model("gpt2")
    out.add_tokenizer_pre("smollm")
    out.add_token_list(tokens)
    out.add_token_types([kinds.CONTROL if token in control else kinds.NORMAL for token in tokens])
    out.add_token_merges([pair if isinstance(pair, str) else " ".join(pair) for pair in merges])
    out.add_bos_token_id(config["bos_token_id"])
    out.add_eos_token_id(config["eos_token_id"])
    out.add_add_bos_token(False)
    out.add_chat_template(_json("tokenizer_config.json")["chat_template"])

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    head_size = config["hidden_size"] // config["num_attention_heads"]
    eight_bit = gguf.GGMLQuantizationType.Q8_0
    for name, stored in safetensors.deserialize(
        model_file(MODEL, "model.safetensors").read_bytes()
    ):
        # bfloat16 is the upper half of a float32.
        widened = np.frombuffer(stored["data"], "<u2").astype("<u4") << 16
        tensor = widened.view("<f4").reshape(stored["shape"])
        if "q_proj" in name or "k_proj" in name:  # llama.cpp rotates pairs, not halves
            halves = tensor.reshape(-1, 2, head_size // 2, tensor.shape[1])
            tensor = halves.swapaxes(1, 2).reshape(tensor.shape)
        renamed = names.get_name(name, try_suffixes=[".weight"])
        if tensor.ndim == 2:
            out.add_tensor(renamed, gguf.quantize(tensor, eight_bit), raw_dtype=eight_bit)
        else:
            out.add_tensor(renamed, tensor)
    out.write_header_to_file()
    out.write_kv_data_to_file()
    out.write_tensors_to_file()
    out.close()


def _json(name):
    return json.loads(model_file(MODEL, name).read_text())
