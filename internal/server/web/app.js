// Starts the page.

import * as api from "./api.js";
import { setUpClip } from "./clip.js";
import { limitText, setUpSpeech } from "./speech.js";
import { byId, Messages } from "./ui.js";
import { loadVoices, setUpVoices } from "./voices.js";

setUpVoices();
setUpClip();
setUpSpeech();

try {
  const status = await api.status();
  limitText(status.max_text);
  byId("device").textContent = `Speaking on ${status.device}`;
  await loadVoices();
} catch (error) {
  new Messages("voice").fail(error);
}
