// The text, and the speech that is made of it.

import * as api from "./api.js";
import { clipVoice } from "./clip.js";
import { byId, Messages, setBusy, setSource } from "./ui.js";
import { pickedVoice, usesClip } from "./voices.js";
import { sampleRate, WAVStream } from "./wav.js";
import { Waveform } from "./waveform.js";

const messages = new Messages("speech");
const [text, speed, audio, progress] = ["text", "speed", "audio", "progress"].map(byId);
const waveform = new Waveform(byId("waveform"), audio);

let maxText = null;
let running = null;
let finished = new Int16Array(); // the last whole speech, which a cancelled one gives way to

export function limitText(characters) {
  maxText = characters;
  countText();
}

function countText() {
  if (!maxText) return;
  const length = [...text.value].length;
  byId("count").textContent = `${length} / ${maxText}`;
  byId("count").classList.toggle("error", length > maxText);
}

function showRunning(on) {
  if (!on && document.activeElement === byId("cancel")) byId("speak").focus();
  setBusy(byId("speak"), on);
  byId("cancel").hidden = progress.hidden = !on;
  byId("player").hidden = on || finished.length === 0;
  progress.removeAttribute("value");
  waveform.show(on ? new Int16Array() : finished);
}

async function receive(voice, signal) {
  const stopWatching = api.watchDownloads((line, share) => {
    messages.say(line);
    progress.value = share;
  });
  const wav = new WAVStream();
  try {
    for await (const event of api.speak({ input: text.value, voice, speed: speed.valueAsNumber }, signal)) {
      stopWatching();
      messages.say("Speaking…");
      if (event.type === "speech.progress") {
        progress.value = event.done;
      } else if (event.type === "speech.audio.delta") {
        wav.add(event.audio);
        waveform.show(wav.samples(), progress.value);
      } else if (event.type === "speech.audio.done") {
        return { wav, warnings: event.warnings };
      }
    }
  } finally {
    stopWatching();
  }
}

async function speakInChosenVoice(signal) {
  if (!usesClip()) return receive(pickedVoice(), signal);
  return receive(await clipVoice(signal, false), signal).catch(async (error) => {
    if (error.code !== "voice_not_found") throw error;
    return receive(await clipVoice(signal, true), signal);
  });
}

function present({ wav, warnings }) {
  finished = wav.samples();
  const seconds = (finished.length / sampleRate).toFixed(1);
  setSource(audio, wav.file());
  byId("download").href = audio.src;
  byId("waveform").setAttribute("aria-label", `Waveform of ${seconds} seconds of speech`);
  messages.say(`Made ${seconds} s of speech.`, warnings);
  audio.play().catch(() => {}); // the browser may want a press of the player's own button
}

async function speak() {
  running = new AbortController();
  audio.pause();
  showRunning(true);
  messages.say("Starting…");
  try {
    present(await speakInChosenVoice(running.signal));
  } catch (error) {
    messages.say("Cancelled.");
    messages.fail(error);
  }
  running = null;
  showRunning(false);
}

export function setUpSpeech() {
  const form = byId("speak-form");
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    if (!running) speak();
  });
  text.addEventListener("input", countText);
  text.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
  });
  speed.addEventListener("input", () => (byId("speed-value").textContent = `${speed.valueAsNumber.toFixed(2)}×`));
  byId("cancel").addEventListener("click", () => running?.abort());
}
