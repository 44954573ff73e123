"""Compares Syrinx with llama.cpp on one Llama model, on the CPU and taking turns: speed, and perplexity."""

import argparse
import ctypes
import json
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

import gguf
import huggingface_hub
import llama_cpp
import numpy as np
import numpy.typing as npt
import safetensors.torch
import tokenizers

from running import report_of

PEERS = {"f16": "F16", "int8": "Q8_0", "int4": "Q4_0"}
WINDOW = 512


def write_gguf(folder: Path, path: Path) -> None:
    config = json.loads((folder / "config.json").read_text())
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_vocab_size(config["vocab_size"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(heads["q_proj"])
    writer.add_head_count_kv(heads["k_proj"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_tokenizer_model("none")
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, tensor in safetensors.torch.load_file(folder / "model.safetensors").items():
        values = tensor.float().numpy()
        if count := heads.get(name.split(".")[-2]):
            # llama.cpp rotates neighbouring channels.
            values = values.reshape(count, 2, -1, values.shape[1]).swapaxes(1, 2).reshape(values.shape)
        writer.add_tensor(str(names.get_name(name, try_suffixes=(".weight",))), values)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


class Peer:
    """llama.cpp through its C interface, with its default settings."""

    def __init__(self, source: Path, kind: str, context: int) -> None:
        path = source.with_name(f"{kind}.gguf")
        if not path.exists():
            how = llama_cpp.llama_model_quantize_default_params()
            how.ftype = getattr(llama_cpp, f"LLAMA_FTYPE_MOSTLY_{kind}")
            if llama_cpp.llama_model_quantize(bytes(source), bytes(path), ctypes.byref(how)):
                sys.exit(f"llama.cpp could not write {kind}")
        self.model = llama_cpp.llama_model_load_from_file(bytes(path), llama_cpp.llama_model_default_params())
        self.tokens = llama_cpp.llama_vocab_n_tokens(llama_cpp.llama_model_get_vocab(self.model))
        settings = llama_cpp.llama_context_default_params()
        settings.n_ctx = settings.n_batch = max(context, WINDOW)
        settings.n_threads = settings.n_threads_batch = len(os.sched_getaffinity(0))
        self.context = llama_cpp.llama_init_from_model(self.model, settings)
        self.batch = llama_cpp.llama_batch_init(settings.n_batch, 0, 1)

    def read(self, tokens: list[int], first: int, every: bool = False) -> npt.NDArray[np.float32]:
        if first == 0:
            llama_cpp.llama_memory_clear(llama_cpp.llama_get_memory(self.context), False)
        batch = self.batch
        batch.n_tokens = len(tokens)
        for i, token in enumerate(tokens):
            batch.token[i], batch.pos[i], batch.n_seq_id[i], batch.seq_id[i][0] = token, first + i, 1, 0
            batch.logits[i] = every or i == len(tokens) - 1
        if llama_cpp.llama_decode(self.context, batch):
            sys.exit("llama.cpp could not decode")
        rows = len(tokens) if every else 1
        return np.ctypeslib.as_array(llama_cpp.llama_get_logits(self.context), (rows, self.tokens))

    def rates(self, prompt: int, decoded: int) -> dict[str, float]:
        tokens = np.random.default_rng(1).integers(self.tokens, size=prompt).tolist()
        self.read(tokens[:8], 0)
        started = time.perf_counter()
        token = int(self.read(tokens, 0).argmax())
        prefilled = time.perf_counter()
        for i in range(decoded):
            token = int(self.read([token], prompt + i).argmax())
        return {"prefill": prompt / (prefilled - started), "decode": decoded / (time.perf_counter() - prefilled)}

    def perplexity(self, tokens: list[int]) -> float:
        total = 0.0
        for first in range(0, len(tokens) - 1, WINDOW):
            part = tokens[first : first + WINDOW + 1]
            for logits, target in zip(self.read(part[:-1], 0, every=True), part[1:], strict=True):
                total += float(np.log(np.exp(logits - logits[target], dtype=np.float64).sum()))
        return float(np.exp(total / (len(tokens) - 1)))


def compare_speed(ours: list[str], source: Path, args: argparse.Namespace) -> None:
    for precision in args.precisions:
        peer = Peer(source, PEERS[precision], args.prompt + args.n)
        flags = ["--precision", precision, "--prompt", str(args.prompt), "--n", str(args.n), "--runs", "1"]
        rounds = [
            (report_of(args.lm, "bench", *ours, *flags), peer.rates(args.prompt, args.n)) for _ in range(args.rounds)
        ]
        for rate in ("prefill", "decode"):
            own, theirs = (statistics.median(pair[side][rate] for pair in rounds) for side in (0, 1))
            print(f"{rate:8}{precision:5}{own:8.1f}  {PEERS[precision]:5}{theirs:8.1f} tokens/s  {own / theirs:.2f}x")


def compare_perplexity(ours: list[str], folder: Path, source: Path, args: argparse.Namespace) -> None:
    text = args.perplexity.read_text(encoding="utf-8")
    tokens = tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json")).encode(text).ids
    print(f"{len(tokens)} tokens")
    for precision in ("f32", *args.precisions):
        score = report_of(args.lm, "perplexity", args.perplexity, *ours, "--precision", precision)
        line = f"{precision:5}{score['perplexity']:9.4f}"
        if precision in PEERS:
            line += f"  {PEERS[precision]:5}{Peer(source, PEERS[precision], WINDOW).perplexity(tokens):9.4f}"
        print(line, flush=True)


@llama_cpp.llama_log_callback
def drop_log(_level: int, _text: bytes, _data: ctypes.c_void_p) -> None:
    return


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lm", default="lm")
    parser.add_argument("--precisions", nargs="+", choices=PEERS, default=list(PEERS))
    parser.add_argument("--prompt", type=int, default=512)
    parser.add_argument("--n", type=int, default=128)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--perplexity", type=Path, metavar="FILE", help="score this text instead of timing")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep the GGUF files there")
    args = parser.parse_args()
    wanted = ["config.json", "tokenizer.json", "model.safetensors"]
    folder = Path(huggingface_hub.snapshot_download("HuggingFaceTB/SmolLM2-135M-Instruct", allow_patterns=wanted))
    llama_cpp.llama_log_set(drop_log, None)
    llama_cpp.llama_backend_init()
    features = llama_cpp.llama_print_system_info().decode()
    print(f"llama-cpp-python {llama_cpp.__version__}: {features}")
    if "AVX2 = 1" not in features and "NEON = 1" not in features:
        sys.exit("this llama.cpp has no vector code, so it is no baseline; build it for the machine")
    with tempfile.TemporaryDirectory() as temporary:
        source = (args.keep or Path(temporary)) / "F32.gguf"
        if not source.exists():
            write_gguf(folder, source)
        ours = ["--model", str(folder), "--device", "cpu"]
        if args.perplexity:
            compare_perplexity(ours, folder, source, args)
        else:
            compare_speed(ours, source, args)


if __name__ == "__main__":
    main()
