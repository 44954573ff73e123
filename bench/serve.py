"""Starts `tts serve` and times its first audio, for a preset and for a clone, with one client and with several."""

import argparse
import http.client
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from running import HERE, run

DIGITS = HERE.parent / "models" / "digits"
PRESET_TEXT = (
    "The river was quiet this morning. People walked along it to the next town, "
    "and nobody seemed to mind the longer journey. By summer the children were fishing from the bridge again."
)
CLONE_TEXT = "Eight one five three. Seven two nine four. Zero six three seven."
# A header is not audio, so the clock stops at this many bytes, which is under 0.1 s of either format.
FIRST_BYTES = 1000


def time_request(address: str, order: dict[str, str]) -> tuple[float, float]:
    """Returns the seconds from connecting to the first audio, and to the last."""
    started = time.perf_counter()
    connection = http.client.HTTPConnection(address)
    connection.request("POST", "/v1/audio/speech", json.dumps({**order, "seed": 1}))
    response = connection.getresponse()
    if response.status != 200:
        sys.exit(f"the server answered {response.status}: {response.read().decode()}")
    response.read(FIRST_BYTES)
    first = time.perf_counter() - started
    response.read()
    connection.close()
    return first, time.perf_counter() - started


def measure(address: str, voice: str, text: str, rounds: int, clients: int) -> None:
    def show(case: str, times: list[tuple[float, float]]) -> None:
        first, last = (statistics.median(column) for column in zip(*times, strict=True))
        print(f"{voice:<24} {case:<20} first audio {first:6.2f} s, all of it {last:6.2f} s", flush=True)

    order = {"voice": voice, "input": text, "response_format": "pcm"}
    show("pcm, first request", [time_request(address, order)])
    for name in ("pcm", "mp3"):
        show(name, [time_request(address, order | {"response_format": name}) for _ in range(rounds)])
    with ThreadPoolExecutor(clients) as pool:
        crowds = [pool.map(time_request, [address] * clients, [order] * clients) for _ in range(rounds)]
        show(f"pcm, {clients} clients", [times for crowd in crowds for times in crowd])


def wait_for_address(server: subprocess.Popen[str]) -> str:
    assert server.stderr
    line = ""
    for line in server.stderr:
        if found := re.match(r"listening on http://(\S+)", line):
            print(line.strip())
            threading.Thread(target=server.stderr.read, daemon=True).start()
            return found[1]
    sys.exit(f"the server did not start: {line.strip()}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tts", default="tts", help="the tts binary")
    parser.add_argument("--device", default="cpu", help="as for tts (default: %(default)s)")
    parser.add_argument("--preset", default="en_US-ljspeech-medium", help="a Piper name (default: %(default)s)")
    parser.add_argument("--model", default=str(DIGITS), help="what clones (default: the digits model)")
    parser.add_argument("--clip", type=Path, default=DIGITS / "voices" / "ljspeech.wav", help="the voice to clone")
    parser.add_argument("--clone-text", default=CLONE_TEXT, help="what the clone says")
    parser.add_argument("--rounds", type=int, default=5, help="of which the median is taken (default: %(default)s)")
    parser.add_argument("--clients", type=int, default=4, help="at once, in the last case (default: %(default)s)")
    args = parser.parse_args()
    if args.rounds < 1 or args.clients < 1:
        parser.error("--rounds and --clients must be 1 or more")
    with tempfile.TemporaryDirectory() as home:
        env = os.environ | {"SYRINX_HOME": home, "SYRINX_API_KEY": ""}
        run(args.tts, "pull", args.preset, env=env)
        run(args.tts, "voices", "add", "clone", args.clip, "--device", args.device, env=env)
        command = [args.tts, "serve", "--listen", "127.0.0.1:0", "--queue", str(2 * args.clients)]
        command += ["--device", args.device, "--model", args.model, "--preset", args.preset]
        with subprocess.Popen(command, env=env, stderr=subprocess.PIPE, text=True) as server:
            try:
                address = wait_for_address(server)
                measure(address, args.preset, PRESET_TEXT, args.rounds, args.clients)
                measure(address, "clone", args.clone_text, args.rounds, args.clients)
            finally:
                server.terminate()
                server.wait()


if __name__ == "__main__":
    main()
