"""Rewrites internal/tokenizer/testdata: small tokenizers of each kind, and digests of what tokenizers makes of texts.

The files under written/ come from Syrinx: go test ./internal/tokenizer -run TestWritten -update
"""

import argparse
import json
import random
import shutil
import zlib
from pathlib import Path
from typing import Any

from tokenizers import (  # type: ignore[import-not-found, import-untyped, unused-ignore]
    AddedToken,
    Regex,
    Tokenizer,
    decoders,
    models,
    normalizers,
    processors,
    trainers,
)
from tokenizers import pre_tokenizers as pre  # type: ignore[import-not-found, import-untyped, unused-ignore]

TARGET = Path(__file__).resolve().parent.parent / "internal/tokenizer/testdata"
PUBLISHED = "HuggingFaceTB/SmolLM2-135M-Instruct"
LLAMA3_PATTERN = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+"
    r"|\s+(?!\S)|\s+"
)
PARTS = [
    "the of and river quiet morning The THE thing nothing rivers aaaaaaa abababab x I a",
    "it's don't we're I've I'm they'll he'd IT'S 'Twas 'LL '' it’s 'ſ",
    "0 7 42 1234567 3.14 1,000 ٣٤٥ ½ x² Ⅷ ① ４２ 2nd",
    '. , ! ?! ... -- (a) [b] {c} "q" $5 #1 a_b a-b a/b ^ ` | ~ + «oui» ¿ — 。 § € \\',
    "😀 👩‍👩‍👧 🇯🇵 👍🏽 ❤️ 🎉🎉 𝒜",
    "你好 世界， 日本語 こんにちは ｶﾞ 한국어 𠀋",
    "café cafe\u0301 naïve Straße İstanbul ΟΔΟΣ Привет ﬁne Ǆ हिन्दी ไทย مرحبا Å",
    "\x00 \x04 \x7f \u00ad \u200b \ufeff \ufffd ▁ ▁▁a Ġ <0x41>",
    "<s> </s> <unk> <s <S> <|im_start|> <|im_end|> <|endoftext|> <left> <right> <both> ing RIVER",
]
GAPS = [" "] * 12 + [""] * 4 + ["  ", "   ", " " * 9, "\n", "\n\n", "\r\n", "\t", " \n ", "\u00a0", "\u3000", "\x85"]


def texts(count: int) -> list[str]:
    chance = random.Random(0)
    groups = [group.split(" ") for group in PARTS]
    made = ["", " ", "  ", "\n", "\x1c\u2028"]
    while len(made) < count:
        words = [chance.choice(chance.choice(groups + groups[:1] * 2)) for _ in range(chance.randint(1, 9))]
        text = "".join(chance.choice(GAPS) + word for word in words) + chance.choice(GAPS + [""] * 20)
        made.append(text.removeprefix(" "))
    return made


def trained(model: Any, corpus: list[str], size: int, alphabet: list[str] | None = None, **stages: Any) -> Any:
    tokenizer = Tokenizer(model)
    for name, stage in stages.items():
        setattr(tokenizer, name, stage)
    options: dict[str, Any] = {"vocab_size": size, "special_tokens": ["<unk>", "<s>", "</s>"], "show_progress": False}
    if isinstance(model, models.BPE):
        trainer: Any = trainers.BpeTrainer(initial_alphabet=alphabet or [], max_token_length=8, **options)
    else:
        trainer = trainers.WordLevelTrainer(**options)
    tokenizer.train_from_iterator(corpus, trainer)
    return json.loads(tokenizer.to_str())


def with_added(file: Any) -> Any:
    tokenizer = Tokenizer.from_str(json.dumps(file))
    tokenizer.add_special_tokens([AddedToken("<both>", lstrip=True, rstrip=True), "<|im_start|>", "<|im_end|>"])
    tokenizer.add_tokens([AddedToken("<left>", lstrip=True), AddedToken("<right>", rstrip=True, normalized=False)])
    tokenizer.add_tokens(
        [AddedToken("ing", single_word=True), AddedToken("River"), AddedToken("<|im", normalized=False)]
    )
    return json.loads(tokenizer.to_str())


def around(single: str) -> Any:
    return processors.TemplateProcessing(single=single, special_tokens=[("<s>", 1), ("</s>", 2)])


def byte_level(corpus: list[str]) -> dict[str, Any]:
    def train(alphabet: list[str], ignore_merges: bool = False, **stages: Any) -> Any:
        model = models.BPE(ignore_merges=ignore_merges)
        return trained(model, corpus, 420, alphabet, decoder=decoders.ByteLevel(), **stages)

    every = pre.ByteLevel.alphabet()
    gpt2 = train(every, pre_tokenizer=pre.ByteLevel(add_prefix_space=True), post_processor=processors.ByteLevel())
    gpt2["model"]["merges"] = [" ".join(merge) for merge in gpt2["model"]["merges"]]
    del gpt2["model"]["type"]
    llama3 = train(
        every,
        ignore_merges=True,
        pre_tokenizer=pre.Sequence(
            [pre.Split(Regex(LLAMA3_PATTERN), "isolated"), pre.ByteLevel(add_prefix_space=False, use_regex=False)]
        ),
        post_processor=processors.Sequence([processors.ByteLevel(), around("<s> $A")]),
    )
    # The tokens of these merges are now reached only by ignore_merges.
    del llama3["model"]["merges"][-40:]
    digits = pre.Sequence([pre.Digits(individual_digits=True), pre.ByteLevel(add_prefix_space=False)])
    return {"gpt2": with_added(gpt2), "llama3": llama3, "smollm": with_added(train([], pre_tokenizer=digits))}


def sentencepiece(corpus: list[str]) -> dict[str, Any]:
    def train(fallback: bool, fuse: bool = True, **stages: Any) -> Any:
        model = models.BPE(unk_token="<unk>", byte_fallback=fallback, fuse_unk=fuse)
        file = trained(model, corpus[:25], 220, post_processor=around("<s> $A"), **stages)
        vocabulary = file["model"]["vocab"]
        for byte in range(256 if fallback else 0):
            vocabulary.setdefault(f"<0x{byte:02X}>", len(vocabulary))
        return file

    spaces = normalizers.Sequence([normalizers.Prepend("▁"), normalizers.Replace(" ", "▁")])
    steps = [decoders.Replace("▁", " "), decoders.ByteFallback(), decoders.Fuse(), decoders.Strip(" ", 1, 0)]
    first = pre.Metaspace(prepend_scheme="first", split=False)
    return {
        "llama2": with_added(train(True, normalizer=spaces, decoder=decoders.Sequence(steps))),
        "mistral": train(True, normalizer=normalizers.Strip(), pre_tokenizer=first, decoder=decoders.Sequence(steps)),
        "metaspace": train(
            False, normalizer=normalizers.NFKC(), pre_tokenizer=pre.Metaspace(), decoder=decoders.Metaspace()
        ),
        "characters": train(False, fuse=False, pre_tokenizer=pre.Whitespace(), decoder=decoders.Fuse()),
    }


def word_level(corpus: list[str]) -> dict[str, Any]:
    def train(normalizing: list[Any], dividing: list[Any], **stages: Any) -> Any:
        stages |= {"normalizer": normalizers.Sequence(normalizing), "pre_tokenizer": pre.Sequence(dividing)}
        return trained(models.WordLevel(unk_token="<unk>"), corpus, 300, **stages)

    n = normalizers
    words = train([n.NFC(), n.Lowercase()], [pre.Whitespace()], post_processor=around("<s> $A </s>"))
    merging = [pre.Split(" ", "merged_with_previous"), pre.Split(Regex("[aeo]"), "merged_with_next")]
    return {
        "words": with_added(words),
        "punctuation": train([n.NFD()], [pre.WhitespaceSplit(), pre.Punctuation(), pre.Digits()]),
        "pattern": train(
            [n.Replace(Regex(r"^\s+|\d"), "#")], [pre.Split(Regex(r"\w+|[^\w\s]"), "removed", invert=True)]
        ),
        "merging": train([n.NFKD(), n.Strip(left=False)], [*merging, pre.Punctuation("contiguous")]),
    }


def digests(tokenizer: Any, samples: list[str]) -> str:
    """Gives six digits for each text. Reversed tokens break characters, which tests the decoder."""
    lines = []
    for text in samples:
        ids, plain = tokenizer.encode(text).ids, tokenizer.encode(text, add_special_tokens=False).ids
        results = [*map(str, [*ids, -1, *plain]), tokenizer.decode(ids), tokenizer.decode(ids[::-1])]
        lines.append(f"{zlib.crc32(' '.join(results).encode()) & 0xFFFFFF:06x}\n")
    return "".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=TARGET, help="for SYRINX_TOKENIZERS")
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--also", type=Path, nargs="*", default=[], help="tokenizer files of your own")
    arguments = parser.parse_args()
    out, samples = arguments.out, texts(arguments.count)
    (out / "kinds").mkdir(parents=True, exist_ok=True)
    (out / "texts.json").write_text(json.dumps(samples, ensure_ascii=False, indent=0) + "\n", encoding="utf-8")
    corpus = [text.replace("<", " ") for text in samples[:200]]
    for name, file in (byte_level(corpus) | sentencepiece(corpus) | word_level(corpus)).items():
        content = json.dumps(file, ensure_ascii=False, separators=(",", ":"))
        (out / f"kinds/{name}.json").write_text(content + "\n", encoding="utf-8")
    for path in arguments.also:
        shutil.copy(path, out / "kinds")
    for path in out.glob("*/*.json"):
        path.with_suffix(".digests").write_text(digests(Tokenizer.from_file(str(path)), samples))
    (out / "published.digests").write_text(digests(Tokenizer.from_pretrained(PUBLISHED), samples))


if __name__ == "__main__":
    main()
