"""Fetches SmolLM2-135M-Instruct, and writes it for llama.cpp with f16 weights."""

import json
import os
import sys
from pathlib import Path

import gguf
import numpy as np
from huggingface_hub import hf_hub_download


def fetched(name):
    return Path(hf_hub_download("HuggingFaceTB/SmolLM2-135M-Instruct", name)).read_bytes()


def tensors(file):
    """Those of a safetensors file, which here are all bf16."""
    start = 8 + int.from_bytes(file[:8], "little")
    for name, entry in json.loads(file[8:start]).items():
        if name != "__metadata__":
            first, end = entry["data_offsets"]
            halves = np.frombuffer(file[start + first : start + end], np.uint16)
            yield name, (halves.astype(np.uint32) << 16).view(np.float32).reshape(entry["shape"])


config, tokenizer = json.loads(fetched("config.json")), json.loads(fetched("tokenizer.json"))
heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
draft = sys.argv[1] + ".part"
writer = gguf.GGUFWriter(draft, "llama")
writer.add_block_count(config["num_hidden_layers"])
writer.add_context_length(config["max_position_embeddings"])
writer.add_embedding_length(config["hidden_size"])
writer.add_feed_forward_length(config["intermediate_size"])
writer.add_head_count(heads["q_proj"])
writer.add_head_count_kv(heads["k_proj"])
writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
writer.add_rope_freq_base(config["rope_theta"])

vocabulary, merges = tokenizer["model"]["vocab"], tokenizer["model"]["merges"]
special = {token["id"] for token in tokenizer["added_tokens"]}
writer.add_tokenizer_model("gpt2")
writer.add_tokenizer_pre("smollm")
writer.add_token_list(sorted(vocabulary, key=vocabulary.get))
writer.add_token_types([3 if number in special else 1 for number in range(len(vocabulary))])
writer.add_token_merges([merge if isinstance(merge, str) else " ".join(merge) for merge in merges])
writer.add_bos_token_id(config["bos_token_id"])
writer.add_eos_token_id(config["eos_token_id"])
writer.add_add_bos_token(False)

names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
for name, values in tensors(fetched("model.safetensors")):
    # llama.cpp rotates neighbouring pairs of a head, and the model the two halves.
    if count := heads.get(name.split(".")[-2]):
        values = values.reshape(count, 2, -1, values.shape[1]).swapaxes(1, 2).reshape(values.shape)
    kind = gguf.GGMLQuantizationType.F16 if values.ndim == 2 else gguf.GGMLQuantizationType.F32
    writer.add_tensor(names.get_name(name, [".weight"]), gguf.quantize(values, kind), raw_dtype=kind)
writer.write_header_to_file()
writer.write_kv_data_to_file()
writer.write_tensors_to_file()
writer.close()
os.replace(draft, sys.argv[1])
