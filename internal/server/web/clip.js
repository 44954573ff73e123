// The clip to clone: recording or choosing it, its transcript, and saving it as a voice.

import * as api from "./api.js";
import { startRecording } from "./recorder.js";
import { byId, isBusy, Messages, setBusy, setSource } from "./ui.js";
import { loadVoices, showPanel } from "./voices.js";
import { convert } from "./wav.js";

const messages = new Messages("voice");
const transcript = byId("transcript");
const report = (error) => messages.fail(error);

let recording = null;
let draft = null; // the server's temporary voice for the recording, with its transcript
let uploading = new AbortController();
let firstUpload = Promise.resolve();
let recorder = null;

function forgetDraft() {
  if (draft) api.deleteVoice(draft.id).catch(() => {}); // the server forgets it in time anyway
  draft = null;
}

async function upload(signal) {
  const given = transcript.value;
  messages.say(given.trim() ? "Preparing the voice…" : "Listening to the clip…");
  const stopWatching = api.watchDownloads((text) => messages.say(text));
  const voice = await api.addVoice(recording, { transcript: given }, signal).finally(stopWatching);
  forgetDraft();
  draft = voice;
  // What has been typed meanwhile is worth more.
  if (transcript.value === given) transcript.value = voice.transcript;
  messages.say("The voice is ready.", warningsOf(voice, given));
}

function warningsOf(voice, given) {
  const countWords = (text = "") => text.split(/\s+/).filter(Boolean).length;
  const cut = countWords(voice.transcript) < countWords(given);
  return [...(voice.warnings ?? []), ...(cut ? ["the transcript was cut to the words that are heard in the stretch that is used"] : [])];
}

async function adopt(file, name, signal) {
  messages.say("Reading the clip…");
  const { max_clip_seconds: maxSeconds } = await api.status();
  // The server may know a format that the browser does not.
  const converted = await convert(file, maxSeconds).catch(() => file);
  signal.throwIfAborted();
  forgetDraft();
  recording = converted;
  transcript.value = "";
  byId("clip-name").textContent = name;
  setSource(byId("clip-audio"), recording);
  byId("clip").hidden = false;
  await upload(signal).catch((error) => {
    if (error.code === "model_unavailable") error.message = "The server cannot transcribe the clip. Type its words above.";
    throw error;
  });
}

function take(file, name = file.name) {
  showPanel(true);
  uploading.abort();
  uploading = new AbortController();
  firstUpload = adopt(file, name, uploading.signal).catch(report);
}

// clipVoice returns the id of a voice with the transcript as it now stands. With renew, the server has forgotten the last.
export async function clipVoice(signal, renew) {
  const cancelled = new Promise((resolve) => signal.addEventListener("abort", resolve));
  await Promise.race([firstUpload, cancelled]);
  signal.throwIfAborted();
  if (!recording) throw new Error("Record or choose a clip first, or pick a voice.");
  if (renew || draft?.transcript !== transcript.value) {
    await upload(signal).catch((error) => {
      messages.say("");
      throw error;
    });
  }
  return draft.id;
}

async function toggleRecording() {
  const [button, clock] = [byId("record"), byId("clock")];
  if (recorder) return recorder.stop();
  if (isBusy(button)) return;
  setBusy(button, true);
  recorder = await startRecording((seconds) => (clock.textContent = `● ${seconds} s`)).finally(() => setBusy(button, false));
  const show = (on) => {
    button.textContent = on ? "Stop" : "Record";
    button.classList.toggle("danger", on);
    clock.hidden = !on;
  };
  show(true);
  messages.say("Recording. Say a sentence or two, then press Stop.");
  const recorded = await recorder.recording;
  recorder = null;
  show(false);
  take(recorded, "Your recording");
}

async function save() {
  await firstUpload;
  const fields = { name: byId("name").value.trim(), transcript: transcript.value };
  if (!fields.name) throw new Error("Give the voice a name.");
  messages.say("Saving…");
  const voice = await api.addVoice(recording, fields).catch((error) => {
    if (error.code !== "voice_exists") throw error;
    if (!confirm(`There is already a voice ${fields.name}. Replace it?`)) throw new Error("Not saved. Give the voice another name.");
    return api.addVoice(recording, { ...fields, replace: true });
  });
  await loadVoices(voice.id);
  showPanel(false);
  byId("voice").focus();
  messages.say(`Saved as ${voice.id}.`, warningsOf(voice, fields.transcript));
}

function acceptDrops() {
  const highlight = (on) => byId("drop").classList.toggle("ready", on);
  // A file dropped beside the target would otherwise take the place of the page.
  document.addEventListener("dragover", (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    highlight(true);
  });
  document.addEventListener("dragleave", () => highlight(false));
  document.addEventListener("drop", (event) => {
    highlight(false);
    if (event.dataTransfer.files.length === 0) return;
    event.preventDefault();
    take(event.dataTransfer.files[0]);
  });
}

export function setUpClip() {
  acceptDrops();
  byId("record").addEventListener("click", () => toggleRecording().catch(report));
  byId("choose").addEventListener("click", () => byId("file").click());
  byId("file").addEventListener("change", ({ target }) => {
    if (target.files.length > 0) take(target.files[0]);
    target.value = ""; // so that the same file can be chosen again
  });
  byId("save-form").addEventListener("submit", async (event) => {
    event.preventDefault();
    if (isBusy(byId("save"))) return;
    setBusy(byId("save"), true);
    await save().catch(report);
    setBusy(byId("save"), false);
  });
}
