"""Builds tiny Llama checkpoints, and records what transformers computes on them and on the published SmolLM2."""

import argparse
import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np
import tokenizers
import torch
import transformers
from tokenizers import decoders, models, pre_tokenizers, processors, trainers

PUBLISHED = "HuggingFaceTB/SmolLM2-135M-Instruct"
TEXT = (
    "The ferry left at nine, and the gulls followed it out past the light. Nobody on deck spoke. "
    "A boy sold tea, café au lait and 餃子 from a cart; his sister counted the coins twice. "
)
PROMPT = "The ferry left at nine, and the boy"
CHAT = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Who sold tea?"}]
TEMPLATE = (
    "{% for m in messages %}<s>{{ m.role }}\n{{ m.content }}</s>\n{% endfor %}"
    "{% if add_generation_prompt %}<s>assistant\n{% endif %}"
)
LLAMA3 = {
    "rope_type": "llama3",
    "factor": 8.0,
    "low_freq_factor": 1.0,
    "high_freq_factor": 4.0,
    "original_max_position_embeddings": 64,
}
SHAPE = {"hidden_size": 64, "intermediate_size": 128, "num_hidden_layers": 2, "num_attention_heads": 4}
KEPT_ROWS = 12

# Each is config.json as a publisher would write it, old spellings included.
CASES: dict[str, dict[str, Any]] = {
    "grouped": SHAPE
    | {"model_type": "llama", "num_key_value_heads": 2, "head_dim": 32, "rope_theta": 100000, "rms_norm_eps": 0.01}
    | {"tie_word_embeddings": True, "max_position_embeddings": 700, "eos_token_id": 2},
    "scaled": SHAPE
    | {"model_type": "llama", "rope_parameters": LLAMA3 | {"rope_theta": 500.0}, "max_position_embeddings": 128}
    | {"eos_token_id": 2},
    "older": SHAPE
    | {"model_type": "llama", "num_hidden_layers": 1, "rope_scaling": LLAMA3, "rope_theta": 2000.0}
    | {"hidden_size": 48, "intermediate_size": 50, "max_position_embeddings": 128, "tie_word_embeddings": True},
    "windowed": SHAPE
    | {"model_type": "mistral", "num_key_value_heads": 1, "sliding_window": 7, "max_position_embeddings": 128}
    | {"rope_scaling": {"type": "linear", "factor": 2.0}, "intermediate_size": 32, "eos_token_id": 2},
}

Record = dict[str, Any]


def train_tokenizer(by_words: bool) -> Any:
    special = ["<unk>", "<s>", "</s>"]
    if by_words:
        tokenizer = tokenizers.Tokenizer(models.WordLevel(unk_token="<unk>"))
        tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
        tokenizer.post_processor = processors.TemplateProcessing(single="<s> $A", special_tokens=[("<s>", 1)])
        tokenizer.train_from_iterator([TEXT], trainers.WordLevelTrainer(special_tokens=special))
    else:
        tokenizer = tokenizers.Tokenizer(models.BPE())
        tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
        tokenizer.decoder = decoders.ByteLevel()
        alphabet = pre_tokenizers.ByteLevel.alphabet()
        trainer = trainers.BpeTrainer(vocab_size=290, special_tokens=special, initial_alphabet=alphabet)
        tokenizer.train_from_iterator([TEXT], trainer)
    return tokenizer


def build(name: str, folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    tokenizer = train_tokenizer(by_words=name != "grouped")
    config = json.dumps(CASES[name] | {"vocab_size": tokenizer.get_vocab_size(), "bos_token_id": 1}, indent=1)
    (folder / "config.json").write_text(config)
    torch.manual_seed(len(name))
    model = transformers.AutoModelForCausalLM.from_config(transformers.AutoConfig.from_pretrained(folder))
    for key, parameter in model.named_parameters():
        if parameter.ndim == 1:
            parameter.copy_(1 + 0.3 * torch.randn_like(parameter))
        else:
            parameter.normal_(std=0.25 if "embed" in key else 1.5 / parameter.shape[1] ** 0.5)
    dtype = {"older": torch.float32, "windowed": torch.float16}.get(name, torch.bfloat16)
    model.to(dtype).save_pretrained(folder, max_shard_size="100KB" if name == "scaled" else "1GB")
    (folder / "config.json").write_text(config)
    (folder / "generation_config.json").unlink()
    tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
    if name == "grouped":
        (folder / "tokenizer_config.json").write_text(json.dumps({"chat_template": TEMPLATE}))
    if name == "scaled":
        # Its second end token is one that the greedy text reaches.
        end = greedy(load(folder), tokenizer.encode(PROMPT).ids, 9)[-1]
        (folder / "generation_config.json").write_text(json.dumps({"eos_token_id": [2, end], "max_new_tokens": 5}))


def load(model: Path | str) -> Any:
    return transformers.AutoModelForCausalLM.from_pretrained(model, dtype=torch.float32).eval()


def greedy(model: Any, prompt: list[int], count: int, **options: Any) -> list[int]:
    ids = torch.tensor([prompt])
    out = model.generate(ids, attention_mask=torch.ones_like(ids), do_sample=False, max_new_tokens=count, **options)
    made: list[int] = out[0, len(prompt) :].tolist()
    ends = np.atleast_1d(model.generation_config.eos_token_id)
    return made[:-1] if made[-1] in ends else made


def loss_in_windows(model: Any, ids: list[int], window: int) -> float:
    total = 0.0
    for first in range(0, len(ids) - 1, window):
        part = torch.tensor(ids[first : first + window + 1])
        total += torch.nn.functional.cross_entropy(model(part[None, :-1]).logits[0], part[1:], reduction="sum").item()
    return total / (len(ids) - 1)


def record(folder: Path) -> Record:
    model, tokenizer = load(folder), tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json"))
    prompt = tokenizer.encode(PROMPT).ids
    long = torch.randint(model.config.vocab_size, (model.config.max_position_embeddings - 20,))
    np.save(folder / "logits.npy", model(long[None]).logits[0, -KEPT_ROWS:].numpy())
    logits = model(torch.tensor([prompt])).logits[:, -1]
    warped = logits
    for warper in (
        transformers.TemperatureLogitsWarper(1.7),
        transformers.TopKLogitsWarper(12),
        transformers.TopPLogitsWarper(0.8),
    ):
        warped = warper(torch.tensor([prompt]), warped)
    plain, top = greedy(model, prompt, 24), logits[0].log_softmax(-1).topk(5)
    return {
        "Long": long.tolist(),
        "Greedy": plain,
        "GreedyText": tokenizer.decode(plain),
        "Penalized": greedy(model, prompt, 24, repetition_penalty=1.6, suppress_tokens=[0, 1, *plain[:1]]),
        "Chances": warped[0].softmax(-1).tolist(),
        "TopTokens": top.indices.tolist(),
        "TopLogProbs": top.values.tolist(),
        "Loss": loss_in_windows(model, tokenizer.encode(TEXT).ids, 16),
    }


def chat_reply(model: Any, tokenizer: Any, count: int, banned: list[int]) -> list[int]:
    prompt = tokenizer.apply_chat_template(CHAT, add_generation_prompt=True, return_dict=False)
    return greedy(model, prompt, count, suppress_tokens=banned)


def record_published() -> Record:
    model, tokenizer = load(PUBLISHED), transformers.AutoTokenizer.from_pretrained(PUBLISHED)
    prompts = ["Once upon a time", "def fibonacci(n):\n", TEXT]
    return {
        "Greedy": {prompt: greedy(model, tokenizer(prompt).input_ids, 64) for prompt in prompts},
        "Reply": chat_reply(model, tokenizer, 24, [0, 1, *range(3, 17)]),
        "Loss": loss_in_windows(model, tokenizer(TEXT).input_ids, 16),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("llama/testdata"))
    out = parser.parse_args().out
    torch.set_grad_enabled(False)
    for name in CASES:
        folder = out / name
        build(name, folder)
        expected = record(folder)
        if name == "grouped":
            tokenizer = transformers.PreTrainedTokenizerFast(
                tokenizer_file=str(folder / "tokenizer.json"), chat_template=TEMPLATE
            )
            expected["Reply"] = chat_reply(load(folder), tokenizer, 24, [0, 1])
        (folder / "expected.json").write_text(json.dumps(expected))
    (out / "texts.json").write_text(json.dumps({"Text": TEXT, "Prompt": PROMPT, "Chat": CHAT}))
    (out / "published.json").write_text(json.dumps(record_published()))


if __name__ == "__main__":
    main()
