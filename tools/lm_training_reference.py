"""Rewrites internal/lmtrain/testdata: PyTorch's losses as it trains an MLP and tiny Llamas from stored weights.

With a folder and a text, it prints the loss that transformers gives that model instead.
"""

import json
import math
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
import transformers
from torch.nn import functional

OUT = Path("internal/lmtrain/testdata")
STEPS, WARMUP, RATE = 50, 5, 5e-3
TEXT = "the tide came in and the tide went out, and the gulls stood on the wet sand and waited for the boats. " * 3
ITEMS, LENGTH, ROWS, PLACES = 3, 20, 40, 5
SHAPE = {"vocab_size": 257, "hidden_size": 32, "intermediate_size": 24, "num_hidden_layers": 2}
SHAPE |= {"num_attention_heads": 4, "num_key_value_heads": 2}
EXPERTS, ACTIVE, WINDOW, SCORE_CAP, LOGIT_CAP = 3, 2, 6, 2.0, 5.0

Tensor = Any
Weights = dict[str, Tensor]


def starts(step: int, count: int, room: int) -> list[int]:
    return [(37 * step + 101 * i) % room for i in range(count)]


def windows(step: int) -> Tensor:
    tokens = torch.tensor(list(TEXT.encode()))
    return torch.stack([tokens[s : s + LENGTH + 1] for s in starts(step, ITEMS, len(tokens) - LENGTH)])


def fit(name: str, weights: Weights, loss_at: Callable[[int], Tensor]) -> list[float]:
    """Returns each step's loss, and then that of the first batch with the final weights."""
    safetensors.torch.save_file({k: w.detach().half() for k, w in weights.items()}, OUT / f"{name}.safetensors")
    for w in weights.values():
        w.data = w.data.half().float()
    learned = [w for w in weights.values() if w.requires_grad]
    groups = [{"params": [w for w in learned if (w.ndim > 1) == big], "weight_decay": 0.1 * big} for big in (0, 1)]
    optimizer, losses = torch.optim.AdamW(groups, betas=(0.9, 0.95)), []
    for step in range(STEPS):
        cosine = 0.1 + 0.45 * (1 + math.cos(math.pi * (step - WARMUP) / (STEPS - WARMUP)))
        for group in optimizer.param_groups:
            group["lr"] = RATE * ((step + 1) / WARMUP if step < WARMUP else cosine)
        optimizer.zero_grad()
        loss = loss_at(step)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(learned, 1)
        optimizer.step()
        losses.append(loss.item())
    return [*losses, loss_at(0).item()]


def fit_mlp() -> list[float]:
    shapes = {"embedding": (96, 6), "bias": (22,), "output.weight": (96, 22), "output.bias": (96,)}
    shapes |= {f"places.{place}.weight": (22, 6) for place in range(PLACES)}
    w = {name: (0.3 * torch.randn(shape)).requires_grad_() for name, shape in shapes.items()}
    symbols = torch.tensor([0] * PLACES + [ord(c) - 31 for c in TEXT])

    def loss_at(step: int) -> Tensor:
        rows = torch.stack([symbols[s : s + PLACES + 1] for s in starts(step, ROWS, len(TEXT))])
        joined = w["embedding"][rows[:, :-1]].flatten(1)
        hidden = functional.linear(joined, torch.cat([w[f"places.{p}.weight"] for p in range(PLACES)], 1), w["bias"])
        return functional.cross_entropy(
            functional.linear(hidden.tanh(), w["output.weight"], w["output.bias"]), rows[:, -1]
        )

    return fit("mlp", w, loss_at)


def new_model(kind: Any, **options: Any) -> Any:
    config = kind(**SHAPE, **options, rms_norm_eps=1e-5, tie_word_embeddings=True, initializer_range=0.1)
    return transformers.AutoModelForCausalLM.from_config(config, attn_implementation="eager")


def window_loss(logits_of: Callable[[Tensor], Tensor], step: int) -> Tensor:
    batch = windows(step)
    return functional.cross_entropy(logits_of(batch[:, :-1]).flatten(0, 1), batch[:, 1:].flatten())


def rounded(w: Tensor, mode: str) -> Tensor:
    if mode == "int8":
        scale = w.abs().amax(1, keepdim=True) / 127
        return w + ((w / scale).round() * scale - w).detach()
    scale = w.abs().mean(1, keepdim=True)
    return w + ((w / scale).round().clamp(-1, 1) * scale - w).detach()


def fit_plain(name: str, model: Any, quantization: str = "") -> list[float]:
    weights = dict(model.named_parameters())

    def logits_of(tokens: Tensor) -> Tensor:
        changed = {k: rounded(w, quantization) for k, w in weights.items() if quantization and "_proj" in k}
        return torch.func.functional_call(model, changed, (tokens,)).logits

    return fit(name, weights, lambda step: window_loss(logits_of, step))


class Mixture(torch.nn.Module):
    def __init__(self, config: Any) -> None:
        super().__init__()
        self.router = torch.nn.Linear(config.hidden_size, EXPERTS, bias=False)
        self.router.selection_bias = torch.nn.Parameter(0.1 * torch.randn(EXPERTS), requires_grad=False)
        expert = transformers.models.mistral.modeling_mistral.MistralMLP
        self.experts = torch.nn.ModuleList(expert(config) for _ in range(EXPERTS))

    def forward(self, x: Tensor) -> Tensor:
        scores = self.router(x).sigmoid()
        chosen = torch.zeros_like(scores).scatter(-1, (scores + self.router.selection_bias).topk(ACTIVE).indices, 1)
        counts = chosen.sum((0, 1))
        self.router.selection_bias += 1e-3 * (counts.mean() - counts).sign()
        gates = scores * chosen / (scores * chosen).sum(-1, keepdim=True)
        return sum(gates[..., [i]] * expert(x) for i, expert in enumerate(self.experts))


def fit_mixture() -> list[float]:
    """Mistral has the window, and Gemma 2's attention the softcap."""
    model = new_model(transformers.MistralConfig, sliding_window=WINDOW, hidden_act="relu2")
    attend = transformers.models.gemma2.modeling_gemma2.eager_attention_forward
    transformers.models.mistral.modeling_mistral.eager_attention_forward = lambda *args, **options: attend(
        *args, **options, softcap=SCORE_CAP
    )
    for layer in model.model.layers:
        layer.mlp = Mixture(model.config)

    def logits_of(tokens: Tensor) -> Tensor:
        return LOGIT_CAP * (model(tokens).logits / LOGIT_CAP).tanh()

    return fit("mixture", dict(model.named_parameters()), lambda step: window_loss(logits_of, step))


def main() -> None:
    if len(sys.argv) == 3:
        ids = transformers.AutoTokenizer.from_pretrained(sys.argv[1])(sys.argv[2], return_tensors="pt").input_ids
        print(transformers.AutoModelForCausalLM.from_pretrained(sys.argv[1])(ids, labels=ids).loss.item())
        return
    OUT.mkdir(exist_ok=True)
    losses = {}
    for quantization in ("", "int8", "ternary"):
        torch.manual_seed(1)
        losses[quantization or "llama"] = fit_plain("llama", new_model(transformers.LlamaConfig), quantization)
    losses |= {"mlp": fit_mlp(), "mixture": fit_mixture()}
    (OUT / "losses.json").write_text(json.dumps({"Text": TEXT, "Losses": losses}))


if __name__ == "__main__":
    main()
