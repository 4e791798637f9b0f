"""distilgpt2's greedy tokens, and the scores of timm's ResNet-18, beside PyTorch's CPU results."""

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch.nn import functional
from transformers import AutoModelForCausalLM, AutoTokenizer

torch.manual_seed(1)
torch.set_grad_enabled(False)
torch.backends.cudnn.enabled = torch.backends.cudnn.benchmark = True


def resnet_18(weights, x):
    """conda-forge has no torchvision for this PyTorch, and so no timm. These are the layers of its model."""

    def layer(x, convolution, norm, stride=1):
        kernel = weights[f"{convolution}.weight"]
        x = functional.conv2d(x, kernel, stride=stride, padding=kernel.shape[-1] // 2)
        return functional.batch_norm(x, *(weights[f"{norm}.{it}"] for it in ("running_mean", "running_var", "weight", "bias")))

    x = functional.max_pool2d(layer(x, "conv1", "bn1", 2).relu(), 3, 2, 1)
    for block in (f"layer{stage}.{index}" for stage in range(1, 5) for index in range(2)):
        shrinks = f"{block}.downsample.0.weight" in weights
        skipped = layer(x, f"{block}.downsample.0", f"{block}.downsample.1", 2) if shrinks else x
        x = layer(x, f"{block}.conv1", f"{block}.bn1", 1 + shrinks).relu()
        x = (layer(x, f"{block}.conv2", f"{block}.bn2") + skipped).relu()
    return functional.linear(x.mean((2, 3)), weights["fc.weight"], weights["fc.bias"])


file, images = hf_hub_download("timm/resnet18.a1_in1k", "model.safetensors"), torch.randn(2, 3, 224, 224)
expected, found = (resnet_18(load_file(file, it), images.to(it)).cpu() for it in ("cpu", "cuda"))
print("ResNet-18's scores differ by", float((found - expected).abs().max()), flush=True)
torch.testing.assert_close(found, expected, rtol=1e-4, atol=1e-4)

tokenizer = AutoTokenizer.from_pretrained("distilbert/distilgpt2")
model = AutoModelForCausalLM.from_pretrained("distilbert/distilgpt2")
prompt = tokenizer("The river rises in the northern hills, and runs", return_tensors="pt")
options = {"max_new_tokens": 12, "do_sample": False, "output_logits": True, "return_dict_in_generate": True}
expected, found = (model.to(it).generate(**prompt.to(it), **options) for it in ("cpu", "cuda"))
print(repr(tokenizer.decode(found.sequences[0])))
assert found.sequences.tolist() == expected.sequences.tolist()
torch.testing.assert_close(found.logits, expected.logits, rtol=1e-4, atol=1e-3, check_device=False)
print("passed")
