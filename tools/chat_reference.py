"""Rewrites internal/chat/testdata/expected.json: what transformers makes of conversations with each template there."""

import json
import shutil
import tempfile
from pathlib import Path
from typing import Any

from transformers import AutoTokenizer

INTERNAL = Path(__file__).resolve().parent.parent / "internal"
TARGET = INTERNAL / "chat/testdata"
PUBLISHED = "HuggingFaceTB/SmolLM2-135M-Instruct"
CONVERSATIONS = [
    [("user", "Hello!")],
    [("system", " Be brief.\n"), ("user", "  你好 😀\n\n"), ("assistant", "It's {{ 7 }}. "), ("user", "{% if %}\\n")],
    [("user", "a"), ("assistant", ""), ("user", '<b> & "c"'), ("assistant", "stop"), ("user", "d")],
    [("user", "One"), ("user", "Two")],
]


def record(tokenizer: Any) -> list[dict[str, Any]]:
    cases = []
    for conversation in CONVERSATIONS:
        messages = [{"role": role, "content": content} for role, content in conversation]
        case: dict[str, Any] = {"messages": messages}
        try:
            case["text"] = tokenizer.apply_chat_template(messages, add_generation_prompt=True, tokenize=False)
            case["ids"] = tokenizer.apply_chat_template(messages, add_generation_prompt=True, return_dict=False)
        except Exception as error:
            if type(error).__name__ != "TemplateError":
                raise
            case["refusal"] = str(error)
        cases.append(case)
    return cases


def main() -> None:
    expected = {PUBLISHED: record(AutoTokenizer.from_pretrained(PUBLISHED))}
    for config in sorted(TARGET.glob("*/tokenizer_config.json")):
        with tempfile.TemporaryDirectory() as folder:
            shutil.copytree(config.parent, folder, dirs_exist_ok=True)
            shutil.copy(INTERNAL / "tokenizer/testdata/kinds/llama2.json", Path(folder) / "tokenizer.json")
            expected[config.parent.name] = record(AutoTokenizer.from_pretrained(folder))
    lines = [
        f'"{name}": {json.dumps(cases, ensure_ascii=False, separators=(",", ":"))}' for name, cases in expected.items()
    ]
    (TARGET / "expected.json").write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


if __name__ == "__main__":
    main()
