"""Times tts batch against one tts process for each item, taking turns, and checks that their audio is the same."""

import argparse
import filecmp
import itertools
import json
import statistics
import sys
import tempfile
import time
from pathlib import Path

from running import report_of, run, texts

DIGITS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]


def lines_of(count: int, digits: bool) -> list[str]:
    if digits:
        return [" ".join(DIGITS[(7 * i + 3 * j) % 10] for j in range(3 + i % 4)) + "." for i in range(count)]
    sentences = [written for written, _ in texts("english")["ordinary"]]
    return list(itertools.islice(itertools.cycle(sentences), count))


def one_round(tts: str, lines: list[str], flags: list[str], folder: Path) -> tuple[float, float, float, int]:
    """Returns the seconds of the processes, of the batch and of the audio, and how many files are the same."""
    jobs = folder / "jobs.jsonl"
    items = [json.dumps({"id": str(i), "text": text, "seed": i}) for i, text in enumerate(lines)]
    jobs.write_text("\n".join(items), encoding="utf-8")
    started = time.perf_counter()
    for i, text in enumerate(lines):
        run(tts, *flags, "--text", text, "--seed", str(i), "-o", folder / f"{i}.wav")
    solo, started = time.perf_counter() - started, time.perf_counter()
    report = report_of(tts, "batch", jobs, *flags, "-o", folder / "batch")
    batch = time.perf_counter() - started
    names = [f"{i}.wav" for i in range(len(lines))]
    same, _, _ = filecmp.cmpfiles(folder, folder / "batch", names, shallow=False)
    return solo, batch, report["seconds"], len(same)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tts", default="tts", help="the tts binary")
    parser.add_argument("--items", type=int, default=50, help="in the list (default: %(default)s)")
    parser.add_argument("--rounds", type=int, default=3, help="of which the median is taken (default: %(default)s)")
    parser.add_argument("--digits", action="store_true", help="say only digits, for models/digits")
    parser.add_argument("flags", nargs="*", help="after --, flags for both commands, such as --voice NAME")
    args = parser.parse_args()
    if args.items < 1 or args.rounds < 1:
        parser.error("--items and --rounds must be 1 or more")
    lines = lines_of(args.items, args.digits)
    rounds = []
    for _ in range(args.rounds):
        with tempfile.TemporaryDirectory() as folder:
            rounds.append(one_round(args.tts, lines, args.flags, Path(folder)))
    solo, batch, audio, _ = (statistics.median(column) for column in zip(*rounds, strict=True))
    same = min(result[3] for result in rounds)
    sys.stdout.write(
        f"{args.items} items, {audio:.0f} s of audio; {same} files are the same byte for byte\n"
        f"    a process for each {solo:8.2f} s, {args.items / solo:6.2f} items/s\n"
        f"    tts batch          {batch:8.2f} s, {args.items / batch:6.2f} items/s, {solo / batch:.2f}x\n"
    )


if __name__ == "__main__":
    main()
