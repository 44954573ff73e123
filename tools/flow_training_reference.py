"""Rewrites testdata/training/flow.json: upstream's losses as it trains the tiny models, and its initial weights."""

import json
import math
import random
from pathlib import Path
from typing import Any
from unittest import mock

import f5_tts.model
import numpy as np
import torch
from f5_tts.infer import utils_infer
from torch.nn.utils import parametrize

from cases import REPOSITORY
from upstream import MEL_BANDS, read_config

TESTDATA = REPOSITORY / "testdata"
STEPS, WARMUP, RATE, CLIPS = 50, 5, 1e-3, 2
RANK, ALPHA, LORA_SEED = 6, 9, 7
TOKENS = 95
CASES = [
    ("v1", "tiny/model.safetensors", False),
    ("v0", "backbones/F5TTS_Small/model_last.pt", False),
    ("e2", "backbones/E2TTS_Small/model.safetensors", False),
    ("v1-lora", "tiny/model.safetensors", True),
    ("e2-lora", "backbones/E2TTS_Small/model.safetensors", True),
]


class LowRank(torch.nn.Module):
    def __init__(self, outputs: int, inputs: int, generator: torch.Generator) -> None:
        super().__init__()
        self.a = torch.nn.Parameter(torch.randn(RANK, inputs, generator=generator) / math.sqrt(3 * inputs))
        self.b = torch.nn.Parameter(torch.zeros(outputs, RANK))

    def forward(self, weight: torch.Tensor) -> torch.Tensor:
        return weight + ALPHA / RANK * self.b @ self.a


def add_lora(network: Any) -> None:
    network.requires_grad_(False)
    generator = torch.Generator().manual_seed(LORA_SEED)
    for name, module in sorted(network.named_modules()):
        adapted = ".to_" in name or ".ff." in name or name in ("input_embed.proj", "proj_out")
        if adapted and isinstance(module, torch.nn.Linear):
            change = LowRank(module.out_features, module.in_features, generator)
            parametrize.register_parametrization(module, "weight", change)


def plan_batch(step: int) -> dict[str, Any]:
    """Replays the numbers that CFM.forward will draw. Clips have one length, since upstream lets padding leak in."""
    random.seed(step)
    torch.manual_seed(step)
    drops = [random.random(), random.random()]
    uniforms = torch.stack([torch.rand(CLIPS) for _ in ("fraction", "place", "time")], dim=1)
    frames = random.randint(17, 30)
    clips = [
        {"first": random.randint(0, 6), "tokens": random.choices(range(TOKENS), k=random.randint(2, 9))}
        for _ in range(CLIPS)
    ]
    return {
        "frames": frames,
        "clips": clips,
        "uniforms": [round(u, 9) for u in drops + uniforms.flatten().tolist()],
        "seeds": [CLIPS * step + i for i in range(CLIPS)],
    }


def loss_of(flow: Any, speech: torch.Tensor, step: int, batch: dict[str, Any]) -> Any:
    mel = torch.stack([speech[clip["first"] :][: batch["frames"]] for clip in batch["clips"]])
    texts = [torch.tensor(clip["tokens"]) for clip in batch["clips"]]
    text = torch.nn.utils.rnn.pad_sequence(texts, batch_first=True, padding_value=-1)
    noise = [torch.randn(mel.shape[1:], generator=torch.Generator().manual_seed(seed)) for seed in batch["seeds"]]
    random.seed(step)
    torch.manual_seed(step)
    with mock.patch.object(torch, "randn_like", lambda _: torch.stack(noise)):
        return flow(mel, text)[0]


def rate_factor(step: int) -> float:
    return (step + 1) / WARMUP if step < WARMUP else 1 - (step - WARMUP) / (STEPS - WARMUP)


def train(checkpoint: Path, lora: bool, batches: list[dict[str, Any]]) -> list[float]:
    config = read_config(checkpoint.with_name("model.yaml"))
    backbone, vocab = getattr(f5_tts.model, config["backbone"]), str(checkpoint.with_name("vocab.txt"))
    flow = utils_infer.load_model(
        backbone, config["arch"] | {"dropout": 0}, str(checkpoint), vocab_file=vocab, device="cpu"
    )
    if lora:
        add_lora(flow.transformer)
    learned = [parameter for parameter in flow.train().parameters() if parameter.requires_grad]
    optimizer = torch.optim.AdamW(learned, lr=RATE)
    scheduler = torch.optim.lr_scheduler.LambdaLR(optimizer, rate_factor)
    speech = torch.from_numpy(np.load(TESTDATA / "backbones/reference.npy"))
    losses = []
    for step, batch in enumerate(batches):
        loss = loss_of(flow, speech, step, batch)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(learned, 1.0)
        optimizer.step()
        scheduler.step()
        optimizer.zero_grad()
        losses.append(round(loss.item(), 6))
    return losses


def initial_weights(backbone: str, **arch: int) -> dict[str, Any]:
    """Gives each tensor's shape, mean and root mean square."""
    torch.manual_seed(0)
    network = getattr(f5_tts.model, backbone)(
        dim=128, depth=2, heads=3, dim_head=32, ff_mult=2, text_num_embeds=TOKENS, mel_dim=MEL_BANDS, **arch
    )
    return {
        name: {
            "shape": list(x.shape),
            "mean": round(x.mean().item(), 5),
            "rms": round(x.square().mean().sqrt().item(), 5),
        }
        for name, x in network.state_dict().items()
    }


def main() -> None:
    torch.set_num_threads(1)
    batches = [plan_batch(step) for step in range(STEPS)]
    recorded = {
        "warmup": WARMUP,
        "rate": RATE,
        "lora": {"rank": RANK, "alpha": ALPHA, "seed": LORA_SEED},
        "batches": batches,
        "cases": [
            {
                "name": name,
                "checkpoint": checkpoint,
                "lora": lora,
                "losses": train(TESTDATA / checkpoint, lora, batches),
            }
            for name, checkpoint, lora in CASES
        ],
        "initial": {"DiT": initial_weights("DiT", text_dim=96, conv_layers=1), "UNetT": initial_weights("UNetT")},
    }
    path = TESTDATA / "training/flow.json"
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(recorded, separators=(",", ":")) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
