"""Record PyTorch's outputs and gradients for each operation, and a short run of AdamW.

Run it from the repository's root. internal/backendtest/pytorch_models.go mirrors the models.
"""

import base64
import json
import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

LENGTHS = [6, 3]
ROWS = sum(LENGTHS)
HEAD = 4


@dataclass
class Input:
    kind: str
    values: Tensor
    learned: bool = True


def draw(kind: str, *shape: int) -> Input:
    return Input(kind, torch.randn(*shape))


def fixed(given: Input) -> Input:
    return replace(given, learned=False)


rows = partial(draw, "rows", ROWS)
shared = partial(draw, "shared", LENGTHS[0])
table = partial(draw, "table")
weight = partial(draw, "weight")


def integers(*values: int) -> Input:
    return Input("integers", torch.tensor(values), learned=False)


def each_item(function: Callable[..., Tensor], *ragged: Tensor) -> Tensor:
    return torch.cat([function(*parts) for parts in zip(*(x.split(LENGTHS) for x in ragged), strict=True)])


def for_each_row(of_items: Tensor) -> Tensor:
    return of_items.repeat_interleave(torch.tensor(LENGTHS), dim=0)


def for_each_item(of_rows: Tensor) -> Tensor:
    return torch.cat([of_rows[:length] for length in LENGTHS])


def convolve(x: Tensor, w: Tensor) -> Tensor:
    groups = x.shape[1] // w.shape[1]
    return each_item(lambda item: functional.conv1d(item.T, w, padding="same", dilation=2, groups=groups).T, x)


def broadcasts(x: Tensor, y: Tensor, of_items: Tensor, column: Tensor, of_rows: Tensor, bias: Tensor) -> Tensor:
    spread = for_each_row(of_items)
    return (((x * y + spread) * spread * column + column) * for_each_item(of_rows) + bias) * 0.3


def response_norm(x: Tensor) -> Tensor:
    size = x.norm(dim=0)
    return x * size / (size.mean() + 0.01)


def rotate(x: Tensor, angles: Tensor) -> Tensor:
    pairs = torch.view_as_complex(x[:, :8].reshape(ROWS, 2, 2, 2))
    turns = torch.view_as_complex(for_each_item(angles).reshape(ROWS, 1, 2, 2))
    return torch.cat([torch.view_as_real(pairs * turns).flatten(1), x[:, 8:]], dim=1)


def attend(q: Tensor, k: Tensor, v: Tensor, causal: bool, window: int, cap: float) -> Tensor:
    q, k, v = (x.unflatten(1, (-1, HEAD)).transpose(0, 1) for x in (q, k, v))
    if not cap:
        heads = functional.scaled_dot_product_attention(q, k, v, is_causal=causal, enable_gqa=True)
        return heads.transpose(0, 1).flatten(1)
    k, v = (x.repeat_interleave(len(q) // len(x), dim=0) for x in (k, v))
    scores = cap * torch.tanh(q @ k.mT / math.sqrt(HEAD) / cap)
    visible = torch.ones_like(scores, dtype=torch.bool).tril().triu(1 - window)
    return (scores.masked_fill(~visible, -math.inf).softmax(-1) @ v).transpose(0, 1).flatten(1)


def chosen(scores: Tensor, bias: Tensor) -> Tensor:
    return torch.zeros_like(scores).scatter(1, (scores + bias).topk(2).indices, 1)


def route(x: Tensor, bias: Tensor, renormalize: bool) -> Tensor:
    gates = x.sigmoid() * chosen(x.sigmoid(), bias)
    return gates / gates.sum(1, keepdim=True) if renormalize else gates


def quantize(x: Tensor, ternary: bool) -> Tensor:
    scale, most = (x.abs().mean(1, keepdim=True), 1) if ternary else (x.abs().amax(1, keepdim=True) / 127, 127)
    return x + ((x / scale).round().clamp(-most, most) * scale - x).detach()


Model = tuple[Callable[..., Tensor], list[Input]]


def attention(key_heads: int, causal: bool = False, window: int = 0, cap: float = 0) -> Model:
    inputs = [rows(4 * HEAD), rows(key_heads * HEAD), rows(key_heads * HEAD)]
    return partial(each_item, partial(attend, causal=causal, window=window, cap=cap)), inputs


def products() -> dict[str, Model]:
    return {
        "product": (lambda x, w, c: x @ w + c, [rows(5), table(5, 7), rows(7)]),
        "transposed product": (lambda x, w, c: x @ w.T + c, [rows(5), table(7, 5), rows(7)]),
        "outer product": (lambda x, y, c: x.T @ y + c, [rows(5), rows(7), table(5, 7)]),
        "linear": (functional.linear, [rows(5), weight(7, 5), weight(7)]),
        "frozen linear": (functional.linear, [rows(5), fixed(weight(7, 5)), fixed(weight(7))]),
        "derived weights": (
            lambda x, a, b, c, bias: functional.linear(x, torch.cat([a, b, c])[2:13, 1:7], bias.repeat(2)[1:12]),
            [rows(6), weight(5, 8), fixed(weight(5, 8)), weight(5, 8), weight(7)],
        ),
        "low-rank adapter": (
            lambda x, other, w, a, b: x @ torch.cat([other, w + 0.5 * b @ a])[1:9, 1:7].T,
            [rows(6), fixed(weight(5, 8)), fixed(weight(5, 8)), weight(2, 8), weight(5, 2)],
        ),
        "tied embedding": (lambda i, w: w[i] @ w.T, [integers(0, 5, 2, 2, 4, 0, 2, 1, 5), weight(6, 5)]),
        "convolution": (convolve, [rows(8), weight(8, 4, 3)]),
        "frozen convolution": (convolve, [rows(8), fixed(weight(16, 4, 3))]),
        "depthwise": (convolve, [rows(5), weight(5, 1, 3)]),
        "frozen depthwise": (convolve, [rows(5), fixed(weight(5, 1, 3))]),
        "one-output conv": (convolve, [rows(5), weight(1, 5, 3)]),
    }


def others() -> dict[str, Model]:
    targets = integers(0, -1, 2, 6, 4, -100, 2, 1, 5)
    mask = Input("rows", torch.tensor([[0.0, 1, 1, 0, 1, 1, 0, 1, 1]]).T, learned=False)
    unary: dict[str, Callable[[Tensor], Tensor]] = {
        "silu": functional.silu,
        "gelu": functional.gelu,
        "gelu tanh": partial(functional.gelu, approximate="tanh"),
        "mish": functional.mish,
        "sigmoid": torch.sigmoid,
        "tanh": torch.tanh,
        "leaky relu": partial(functional.leaky_relu, negative_slope=0.1),
        "squared relu": lambda x: x.relu().square(),
        "softcap": lambda x: 1.5 * torch.tanh(x / 1.5),
        "softmax": lambda x: x.softmax(1),
        "sums": lambda x: (x * x.sum(1, keepdim=True)).mean(0) + x.sum(0),
        "response norm": partial(each_item, response_norm),
        "int8 quantisation": partial(quantize, ternary=False),
        "ternary quantisation": partial(quantize, ternary=True),
    }
    return {name: (function, [Input("rows", 2 * torch.randn(ROWS, 7))]) for name, function in unary.items()} | {
        "broadcasts": (broadcasts, [rows(5), rows(5), draw("items", 2, 5), rows(1), shared(5), weight(5)]),
        "views": (
            lambda x, y: torch.cat([x[:, :4] * x[:, 4:], x[:, :4], x[:, 5:6], for_each_item(y)], dim=1),
            [rows(8), shared(3)],
        ),
        "rms norm": (lambda x, w: functional.rms_norm(x, [7], w, 0.01), [rows(7), weight(7)]),
        "layer norm": (lambda x, w, b: functional.layer_norm(x, [7], w, b, 0.01), [rows(7), weight(7), weight(7)]),
        "rotate": (rotate, [rows(12), fixed(shared(HEAD))]),
        "attention": attention(4),
        "causal attention": attention(2, causal=True),
        "windowed attention": attention(1, causal=True, window=3, cap=1.5),
        "routing": (partial(route, renormalize=False), [rows(5), Input("weight", torch.rand(5) / 2, learned=False)]),
        "renormalised routing": (partial(route, renormalize=True), [rows(5), fixed(weight(5))]),
        "expert counts": (lambda x, bias: chosen(x, bias).sum(0), [fixed(rows(5)), fixed(weight(5))]),
        "gated rows": (lambda x, gates, c: x * gates[:, 2:3] + c, [rows(7), rows(3), rows(7)]),
        "cross-entropy": (
            lambda x, i: functional.cross_entropy(x, i.clamp(min=-1), ignore_index=-1),
            [rows(7), targets],
        ),
        "row losses": (
            lambda x, i: functional.cross_entropy(x, i.clamp(min=-1), ignore_index=-1, reduction="none"),
            [rows(7), targets],
        ),
        "squared error": (
            lambda x, y, m: functional.mse_loss(x[m[:, 0] > 0], y[m[:, 0] > 0]),
            [rows(7), rows(7), mask],
        ),
    }


def encode(x: Tensor) -> str:
    return base64.b64encode(x.detach().numpy().astype("<f4" if x.is_floating_point() else "<i4").tobytes()).decode()


def record(function: Callable[..., Tensor], inputs: list[Input]) -> dict[str, object]:
    tensors = [given.values.clone().requires_grad_(given.learned) for given in inputs]
    output = function(*tensors)
    output_gradient = torch.randn(output.shape)
    if output.requires_grad:
        torch.autograd.backward(output, output_gradient)
    described = [
        {
            "kind": given.kind,
            "shape": list(x.shape),
            "values": encode(x),
            "gradient": None if x.grad is None else encode(x.grad),
        }
        for given, x in zip(inputs, tensors, strict=True)
    ]
    return {
        "lengths": LENGTHS,
        "inputs": described,
        "output": encode(output),
        "outputGradient": encode(output_gradient),
    }


def optimise() -> dict[str, object]:
    """Fit the model of internal/train's tests, with two batches in each step."""
    steps, warmup, batch, symbols, width = 50, 5, 8, 7, 6
    weights = {
        "table": torch.randn(symbols, width),
        "matrix": torch.randn(symbols, width),
        "bias": torch.randn(symbols),
    }
    start = {name: w.flatten().tolist() for name, w in weights.items()}
    embedding, matrix, bias = (w.requires_grad_() for w in weights.values())
    groups = [{"params": [embedding, matrix]}, {"params": [bias], "weight_decay": 0}]
    optimiser = torch.optim.AdamW(groups, lr=0.05, betas=(0.9, 0.95), eps=1e-3, weight_decay=0.1)
    rising = torch.optim.lr_scheduler.LinearLR(optimiser, 1 / warmup, 1, warmup - 1)
    falling = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, steps - warmup, eta_min=0.005)
    schedule = torch.optim.lr_scheduler.SequentialLR(optimiser, [rising, falling], [warmup])
    tokens = torch.randint(symbols, (steps, 2, batch))
    losses, norms = [], []
    for step in tokens:
        optimiser.zero_grad()
        loss = functional.cross_entropy(
            embedding[step.flatten()].tanh() @ matrix.T + bias, (3 * step.flatten() + 1) % symbols
        )
        torch.autograd.backward(loss)
        norms.append(torch.nn.utils.clip_grad_norm_(weights.values(), 1).item())
        losses.append(loss.item())
        optimiser.step()
        schedule.step()
    end = {name: w.flatten().tolist() for name, w in weights.items()}
    return {"start": start, "end": end, "tokens": tokens.flatten().tolist(), "losses": losses, "norms": norms}


def main() -> None:
    torch.manual_seed(0)
    recordings = {name: record(*model) for name, model in (products() | others()).items()}
    for path, content in ("backendtest/testdata/gradients.json", recordings), ("train/testdata/adamw.json", optimise()):
        Path("internal", path).write_text(json.dumps(content, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()
