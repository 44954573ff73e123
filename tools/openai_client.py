"""Calls `tts serve` through OpenAI's official client, checks its answers, and keeps the audio in a folder."""

import argparse
import base64
import json
import os
import sys
import typing
from collections.abc import Callable
from pathlib import Path
from typing import Any

import openai
from openai.types.audio import SpeechModel, speech_create_params

REPEATABLE = {"seed": 1}


def require(holds: bool, complaint: str) -> None:
    if not holds:
        sys.exit(complaint)


def names_in(annotation: Any) -> set[str]:
    """Returns the literal strings in one of the client's types."""
    if isinstance(annotation, str):
        return {annotation}
    return {name for part in typing.get_args(annotation) for name in names_in(part)}


def check_names(client: Any) -> None:
    """Takes the names from the installed client, so that a new release shows what the server lacks."""
    models, voices = names_in(SpeechModel), names_in(speech_create_params.Voice)
    require(bool(models and voices), "the client's types no longer list the names")
    models -= {model.id for model in client.models.list()}
    voices -= {voice["id"] for voice in client.get("/audio/voices", cast_to=object)["data"]}
    require(not models and not voices, f"the server lacks {models | voices}")
    require(client.models.retrieve("tts-1").id == "tts-1", "a model cannot be retrieved")


def check_errors(client: Any) -> None:
    def expect(kind: Any, field: str, value: str, call: Callable[[], object]) -> None:
        try:
            call()
        except kind as error:
            require(getattr(error, field) == value, f"the {field} is not {value}: {error}")
        else:
            sys.exit(f"there was no {kind.__name__}")

    speak, order = client.audio.speech.create, {"model": "tts-1", "voice": "alloy", "input": "Hello."}
    expect(openai.BadRequestError, "param", "speed", lambda: speak(**order, speed=5))
    expect(openai.BadRequestError, "param", "voice", lambda: speak(**order | {"voice": "nobody"}))
    expect(openai.NotFoundError, "code", "model_not_found", lambda: client.models.retrieve("nothing"))
    if os.environ.get("SYRINX_API_KEY"):
        expect(openai.AuthenticationError, "code", "invalid_api_key", client.with_options(api_key="wrong").models.list)


def speak_in_every_format(client: Any, text: str, folder: Path) -> None:
    speech, order = client.audio.speech, {"voice": "alloy", "input": text, "extra_body": REPEATABLE}
    speech.create(model="tts-1", **order).write_to_file(folder / "default.mp3")
    for name in ("opus", "aac", "flac", "wav", "pcm"):
        with speech.with_streaming_response.create(
            model="gpt-4o-mini-tts", instructions="Speak calmly.", response_format=name, **order
        ) as response:
            response.stream_to_file(folder / f"speech.{name}")
    with speech.with_streaming_response.create(
        model="gpt-4o-mini-tts", response_format="wav", stream_format="sse", **order
    ) as response:
        *deltas, last = (json.loads(line.removeprefix("data: ")) for line in response.iter_lines() if line)
    require(last["type"] == "speech.audio.done", f"the last event is {last['type']}")
    (folder / "events.wav").write_bytes(b"".join(base64.b64decode(delta["audio"]) for delta in deltas))


def clone(client: Any, clip: Path, text: str, folder: Path) -> None:
    voice = client.audio.voices.create(name="client check", audio_sample=clip, consent="unused")
    try:
        client.audio.speech.create(
            model="tts-1-hd", voice={"id": voice.id}, input=text, extra_body=REPEATABLE
        ).write_to_file(folder / "clone.mp3")
    finally:
        require(client.audio.voices.delete(voice.id).deleted, "the voice was not deleted")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="The key is read from SYRINX_API_KEY.")
    parser.add_argument("url", help="the server, such as http://127.0.0.1:8000")
    parser.add_argument("folder", type=Path, help="where the audio goes")
    parser.add_argument("--text", default="Good morning. The river is quiet today.", help="what a preset says")
    parser.add_argument("--clip", type=Path, help="a recording to upload, clone and delete")
    parser.add_argument("--clone-text", default="Eight, one, five, three.", help="what the clone says")
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)
    client = openai.OpenAI(
        base_url=args.url.rstrip("/") + "/v1",
        api_key=os.environ.get("SYRINX_API_KEY") or "unused",
        http_client=openai.DefaultHttpxClient(trust_env=False),  # a proxy cannot reach this machine's loopback
    )
    check_names(client)
    check_errors(client)
    speak_in_every_format(client, args.text, args.folder)
    if args.clip:
        clone(client, args.clip, args.clone_text, args.folder)


if __name__ == "__main__":
    main()
