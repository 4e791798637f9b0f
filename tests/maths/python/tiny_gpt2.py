"""Writes a random GPT-2 of two layers, and tokens to train it on, in llm.c's formats."""

from pathlib import Path

import numpy as np

# The bf16 classifier needs 8 words for each of its 1,024 threads.
POSITIONS, WORDS, PADDED_WORDS, LAYERS, HEADS, CHANNELS = 64, 8200, 8320, 2, 2, 128
random = np.random.default_rng(1)


def write(name, header, values):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(np.pad(np.array(header, np.int32), (0, 256 - len(header))).tobytes() + values.tobytes())


def weights(*shape):
    return random.normal(0, 0.05, shape)


def norm(count):
    return [np.ones(count * CHANNELS), weights(count * CHANNELS)]


def linear(outputs, inputs):
    return [weights(LAYERS, outputs * CHANNELS, inputs * CHANNELS), weights(LAYERS, outputs * CHANNELS)]


parts = [weights(WORDS, CHANNELS), np.zeros((PADDED_WORDS - WORDS) * CHANNELS), weights(POSITIONS, CHANNELS)]
parts += norm(LAYERS) + linear(3, 1) + linear(1, 1) + norm(LAYERS) + linear(4, 1) + linear(1, 4) + norm(1)
# Cut to bf16, so that every trainer starts from the same numbers.
bits = np.concatenate([it.ravel() for it in parts]).astype(np.float32).view(np.uint32) >> 16
sizes = [POSITIONS, WORDS, LAYERS, HEADS, CHANNELS, PADDED_WORDS]
write("gpt2_124M.bin", [20240326, 3, *sizes], bits << 16)
write("gpt2_bf16.bin", [20240326, 5, *sizes], bits.astype(np.uint16))
tokens = np.resize(random.integers(0, WORDS, 37), 12 * 256 + 1).astype(np.uint16)
for part in ("train", "val"):
    write(f"dev/data/tinyshakespeare/tiny_shakespeare_{part}.bin", [20240520, 1, len(tokens)], tokens)
write("gpt2_tokenizer.bin", [20240328, 2, WORDS, 0], np.tile(np.array([1, ord("a")], np.uint8), WORDS))
