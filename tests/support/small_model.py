"""Makes SmolLM2-135M-Instruct a file that llama.cpp can serve: `python -m ... FILE.gguf`.

conda-forge's llama.cpp has no converter. The model tests the protocol, not the labels.
"""

import json
import struct
import sys
from pathlib import Path

import gguf
import numpy as np
from huggingface_hub import snapshot_download

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
SETTINGS = {
    "block_count": "num_hidden_layers",
    "context_length": "max_position_embeddings",
    "embedding_length": "hidden_size",
    "feed_forward_length": "intermediate_size",
    "head_count": "num_attention_heads",
    "head_count_kv": "num_key_value_heads",
    "rope_freq_base": "rope_theta",
    "layer_norm_rms_eps": "rms_norm_eps",
    "bos_token_id": "bos_token_id",
    "eos_token_id": "eos_token_id",
}


def tensors(path):
    """numpy has no bfloat16, which is the upper half of a float32."""
    with path.open("rb") as file:
        header = json.loads(file.read(*struct.unpack("<Q", file.read(8))))
        data = memoryview(file.read())
    header.pop("__metadata__", None)
    for name, entry in header.items():
        upper = np.frombuffer(data[slice(*entry["data_offsets"])], np.uint16)
        both = np.column_stack([np.zeros_like(upper), upper])
        yield name, both.view(np.float32).reshape(entry["shape"])


def add_tokenizer(writer, tokenizer, template):
    ids, special = tokenizer["model"]["vocab"], {each["id"] for each in tokenizer["added_tokens"]}
    kinds = gguf.TokenType.NORMAL, gguf.TokenType.CONTROL
    merges = tokenizer["model"]["merges"]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(sorted(ids, key=ids.get))
    writer.add_token_types([kinds[id_ in special] for id_ in range(len(ids))])
    writer.add_token_merges([" ".join(each) if isinstance(each, list) else each for each in merges])
    writer.add_add_bos_token(False)
    writer.add_chat_template(template)


def convert(folder, target):
    config, tokenizer, chat = (
        json.loads((folder / f"{name}.json").read_bytes())
        for name in ("config", "tokenizer", "tokenizer_config")
    )
    writer = gguf.GGUFWriter(target, "llama")
    for ours, theirs in SETTINGS.items():
        getattr(writer, f"add_{ours}")(config[theirs])
    width = config["hidden_size"] // config["num_attention_heads"]
    writer.add_rope_dimension_count(width)
    add_tokenizer(writer, tokenizer, chat["chat_template"])
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    # llama.cpp rotates neighbouring rows of a head, where these weights pair its two halves.
    paired = np.arange(width).reshape(2, -1).T.ravel()
    for name, values in tensors(folder / "model.safetensors"):
        if name.endswith(("q_proj.weight", "k_proj.weight")):
            values = values.reshape(-1, width, values.shape[1])[:, paired].reshape(values.shape)
        stored = values.astype(np.float16) if values.ndim > 1 else values
        writer.add_tensor(names.get_name(name.removesuffix(".weight")) + ".weight", stored)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    files = snapshot_download(MODEL, allow_patterns=["*.json", "model.safetensors"])
    convert(Path(files), sys.argv[1])
