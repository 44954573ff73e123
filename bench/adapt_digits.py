"""Adapts the digits model to espeak-ng's voice with tts train's defaults, and has Whisper listen to the result."""

import argparse
import json
import random
import re
import subprocess
import sys
from pathlib import Path

import jiwer

MODEL = Path(__file__).resolve().parent.parent / "models/digits"
DIGITS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
CLIPS = 100
LEAST_FALL, MOST_ERRORS = 0.1, 0.15
# Whisper now and then loops on digits. This keeps one loop from outweighing every other string.
MAX_EXTRA_WORDS = 2


def run(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def say_with_espeak(text: str, path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    run("espeak-ng", "-v", "en-us", "-s", "140", "-w", path, text)
    path.with_suffix(".txt").write_text(text + "\n", encoding="utf-8")
    return path


def words(text: str) -> list[str]:
    return [DIGITS[int(word)] if word.isdigit() else word for word in re.findall(r"[0-9]|[a-z']+", text.lower())]


def word_errors(args: argparse.Namespace, texts: list[str], paths: list[Path]) -> float:
    heard = []
    for text, path in zip(texts, paths, strict=True):
        transcript = run(args.tts, "transcribe", path, "--whisper", args.whisper, "--language", "en", "--spell-numbers")
        heard.append(" ".join(words(transcript)[: len(words(text)) + MAX_EXTRA_WORDS]))
    return float(jiwer.wer([" ".join(words(text)) for text in texts], heard))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the clips, the adapter and the speech go")
    parser.add_argument("--tts", default="tts")
    parser.add_argument("--whisper", default="whisper-base")
    parser.add_argument("--strings", type=int, default=30, help="how many new strings Whisper hears")
    args = parser.parse_args()

    generator, unique = random.Random(0), dict[str, None]()
    while len(unique) < CLIPS + args.strings:
        unique[" ".join(generator.choices(DIGITS, k=generator.randint(3, 8))).capitalize() + "."] = None
    texts, new_texts = list(unique)[:CLIPS], list(unique)[CLIPS:]
    for i, text in enumerate(texts):
        say_with_espeak(text, args.folder / f"clips/{i:03}.wav")
    reference = say_with_espeak("Zero six three seven four five eight.", args.folder / "reference.wav")

    adapter = args.folder / "espeak.safetensors"
    result = json.loads(run(args.tts, "train", args.folder / "clips", "--model", MODEL, "-o", adapter, "--json"))
    before, *_, after = (evaluation["loss"] for evaluation in result["losses"]["held_out"])

    espeak = [say_with_espeak(text, args.folder / f"espeak-{i}.wav") for i, text in enumerate(new_texts)]
    errors = {"espeak-ng": word_errors(args, new_texts, espeak)}
    for name, flags in {"base": [], "adapted": ["--lora", str(adapter)]}.items():
        paths = [args.folder / f"{name}-{i}.wav" for i in range(len(new_texts))]
        for text, path in zip(new_texts, paths, strict=True):
            run(args.tts, "--model", MODEL, *flags, "--ref", reference, "--text", text, "--seed", "1", "-o", path)
        errors[name] = word_errors(args, new_texts, paths)

    print(f"held-out loss: {before:.4f} before, {after:.4f} after ({after / before - 1:+.1%})")
    count = sum(len(words(text)) for text in new_texts)
    print(f"errors in {count} words:", ", ".join(f"{name} {rate:.1%}" for name, rate in errors.items()))
    return int(after > (1 - LEAST_FALL) * before or errors["adapted"] > MOST_ERRORS)


if __name__ == "__main__":
    sys.exit(main())
