"""Real models with trained weights, as ONNX files, and inputs for them.

The weights come from the Hugging Face hub. Exported files are kept in the user's cache.
"""

import os
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Inputs = dict[str, NDArray[Any]]
FOLDER = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "opwright-zoo"
GPT2_LAYERS = 6
GPT2_CACHE = [f"{layer}.{part}" for layer in range(GPT2_LAYERS) for part in ("key", "value")]


def _export(module: Any, inputs: Inputs, outputs: list[str], path: Path, **options: Any) -> None:
    import torch

    with warnings.catch_warnings(), torch.no_grad():
        warnings.simplefilter("ignore")
        torch.onnx.export(
            module.eval(),
            tuple(map(torch.from_numpy, inputs.values())),
            path,
            input_names=list(inputs),
            output_names=outputs,
            **{"dynamo": False, "opset_version": 17, **options},
        )


def _classifier(name: str, **options: Any) -> Callable[[Path], None]:
    def export(path: Path) -> None:
        import transformers

        model = transformers.AutoModelForImageClassification.from_pretrained(name)
        _export(model, image(), ["logits"], path, **options)

    return export


def _mobilenet(path: Path) -> None:
    import timm

    _export(
        timm.create_model("mobilenetv2_100.ra_in1k", pretrained=True), image(), ["logits"], path
    )


def _minilm(path: Path) -> None:
    import huggingface_hub

    source = huggingface_hub.hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx")
    path.write_bytes(Path(source).read_bytes())


def _distilgpt2(path: Path) -> None:
    import torch
    import transformers

    class Decoder(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.model = transformers.AutoModelForCausalLM.from_pretrained("distilbert/distilgpt2")

        def forward(self, ids: Any, mask: Any, positions: Any, *past: Any) -> tuple[Any, ...]:
            cache = transformers.DynamicCache()
            for layer in range(GPT2_LAYERS):
                cache.update(past[2 * layer], past[2 * layer + 1], layer)
            result = self.model(
                ids, attention_mask=mask, position_ids=positions, past_key_values=cache
            )
            layers = result.past_key_values.layers
            return result.logits, *(part for each in layers for part in (each.keys, each.values))

    axes = {"input_ids": {1: "new"}, "attention_mask": {1: "all"}, "position_ids": {1: "new"}}
    axes |= {f"past.{name}": {2: "old"} for name in GPT2_CACHE}
    past = [np.zeros((1, 12, 3, 64), np.float32)] * len(GPT2_CACHE)
    outputs = ["logits", *(f"present.{name}" for name in GPT2_CACHE)]
    _export(Decoder(), decoding([5, 6], past), outputs, path, dynamic_axes=axes)


EXPORTERS = {
    "resnet50": _classifier("microsoft/resnet-50"),
    "vit": _classifier("google/vit-base-patch16-224"),
    "mobilenetv2": _mobilenet,
    "minilm": _minilm,
    "distilgpt2": _distilgpt2,
}


def path_of(name: str) -> Path:
    path = FOLDER / f"{name}.onnx"
    if not path.exists():
        FOLDER.mkdir(parents=True, exist_ok=True)
        partial = path.with_suffix(f".{os.getpid()}")
        EXPORTERS[name](partial)
        partial.replace(path)
    return path


def image() -> Inputs:
    return {"pixels": np.random.default_rng(0).standard_normal((1, 3, 224, 224), np.float32)}


def sentences(batch: int, length: int) -> Inputs:
    """Each is padded a little more than the one before."""
    ids = np.random.default_rng(length).integers(1000, 30000, (batch, length))
    mask = np.arange(length) < length - np.arange(batch)[:, None] * (length // (2 * batch))
    return {
        "input_ids": ids,
        "attention_mask": mask.astype(np.int64),
        "token_type_ids": np.zeros_like(ids),
    }


def decoding(tokens: list[int], past: list[NDArray[Any]] | None = None) -> Inputs:
    past = past or [np.zeros((1, 12, 0, 64), np.float32)] * len(GPT2_CACHE)
    old = past[0].shape[2]
    return {
        "input_ids": np.array([tokens]),
        "attention_mask": np.ones((1, old + len(tokens)), np.int64),
        "position_ids": np.arange(old, old + len(tokens))[None],
        **{f"past.{name}": part for name, part in zip(GPT2_CACHE, past, strict=True)},
    }
