"""Times a training step of a 10 M-parameter Llama in PyTorch and in Syrinx, on the CPU and taking turns."""

import argparse
import os
import statistics
import tempfile
import time
from pathlib import Path

import torch
import transformers

from running import report_of

WIDTH, INNER, LAYERS, HEADS, VOCABULARY, CONTEXT, BATCH = 384, 1024, 6, 6, 1024, 256, 8


def pytorch_seconds(folder: Path, steps: int) -> float:
    model = transformers.AutoModelForCausalLM.from_pretrained(folder, attn_implementation="sdpa").train()
    optimizer, seconds = torch.optim.AdamW(model.parameters(), fused=True), []
    for _ in range(steps):
        started = time.perf_counter()
        tokens = torch.randint(model.config.vocab_size, (BATCH, CONTEXT))
        optimizer.zero_grad()
        model(tokens, labels=tokens, use_cache=False).loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1, foreach=True)
        optimizer.step()
        seconds.append(time.perf_counter() - started)
    return statistics.median(seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", type=Path, help="a text of 100 kB or more")
    parser.add_argument("--lm", default="lm")
    parser.add_argument("--steps", type=int, default=5)
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    torch.set_num_threads(len(os.sched_getaffinity(0)))
    shape = {"width": WIDTH, "inner": INNER, "layers": LAYERS, "heads": HEADS, "vocab-size": VOCABULARY}
    run = {"context": CONTEXT, "batch": BATCH, "steps": args.steps, "save-every": args.steps, "held-out": 0}
    flags = [f"--{name}={value}" for name, value in (shape | run).items()]
    rounds = []
    for _ in range(args.rounds):
        with tempfile.TemporaryDirectory() as folder:
            ours = report_of(args.lm, "train", args.text, *flags, "--device", "cpu", "-o", folder)["step_seconds"]
            rounds.append((pytorch_seconds(Path(folder), args.steps), ours))
    theirs, ours = (statistics.median(times) for times in zip(*rounds, strict=True))
    print(f"PyTorch {torch.__version__} on {torch.get_num_threads()} threads {theirs:.2f} s")
    print(f"Syrinx {ours:.2f} s, {theirs / ours:.2f}x")


if __name__ == "__main__":
    main()
