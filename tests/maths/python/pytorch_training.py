"""A small transformer and a small convolutional net follow the losses that PyTorch's CPU gives them."""

import copy

import torch
from torch import nn

torch.manual_seed(1)
encoder = nn.TransformerEncoderLayer(64, 2, 128, dropout=0, activation="gelu", batch_first=True)
transformer = nn.Sequential(nn.Embedding(50, 64), encoder, nn.Linear(64, 50), nn.Flatten(0, 1))
convolutions = [nn.Conv2d(3, 8, 3, padding=1), nn.BatchNorm2d(8), nn.ReLU(), nn.MaxPool2d(2), nn.Conv2d(8, 16, 3)]
convolutional = nn.Sequential(*convolutions, nn.ReLU(), nn.Flatten(), nn.Linear(16 * 4 * 4, 10))
tokens = torch.randint(50, (2, 17))
TASKS = {
    "transformer": (transformer, tokens[:, :-1], tokens[:, 1:].flatten()),
    "convolutional": (convolutional, torch.randn(4, 3, 12, 12), torch.randint(10, (4,))),
}


def losses(model, inputs, targets, device, in_bf16):
    model = copy.deepcopy(model).to(device)
    optimiser = torch.optim.AdamW(model.parameters(), 3e-3)
    for _ in range(4):
        with torch.autocast(device, torch.bfloat16, in_bf16):
            loss = nn.functional.cross_entropy(model(inputs.to(device)), targets.to(device))
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        yield loss.item()


for name, task in TASKS.items():
    expected = list(losses(*task, "cpu", False))
    assert expected[-1] < expected[0] - 0.5
    for in_bf16, tolerance in [(False, 1e-3), (True, 0.05)]:
        found = list(losses(*task, "cuda", in_bf16))
        print(name, "in bf16" if in_bf16 else "in f32", found, "for", expected, flush=True)
        torch.testing.assert_close(found, expected, rtol=0, atol=tolerance)
print("passed")
