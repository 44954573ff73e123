// Mono 16-bit WAV at the server's rate.

export const sampleRate = 24000;

const ascii = (text) => new TextEncoder().encode(text);

function setSizes(bytes, dataStart) {
  const view = new DataView(bytes.buffer);
  view.setUint32(4, bytes.length - 8, true);
  view.setUint32(dataStart - 4, bytes.length - dataStart, true);
  return new Blob([bytes], { type: "audio/wav" });
}

// convert turns the start of any recording that the browser can play into WAV.
export async function convert(blob, maxSeconds) {
  const decoded = await new OfflineAudioContext(1, 1, sampleRate).decodeAudioData(await blob.arrayBuffer());
  const channels = Array.from({ length: decoded.numberOfChannels }, (_, i) => decoded.getChannelData(i));
  const count = Math.min(decoded.length, maxSeconds * sampleRate);

  const dataStart = 44;
  const bytes = new Uint8Array(dataStart + 2 * count);
  const view = new DataView(bytes.buffer);
  bytes.set(ascii("RIFF"));
  bytes.set(ascii("WAVEfmt "), 8);
  view.setUint32(16, 16, true); // the size of the format
  view.setUint16(20, 1, true); // integers
  view.setUint16(22, 1, true); // channels
  view.setUint32(24, sampleRate, true);
  view.setUint32(28, 2 * sampleRate, true); // bytes in a second
  view.setUint16(32, 2, true); // bytes in a frame
  view.setUint16(34, 16, true); // bits in a sample
  bytes.set(ascii("data"), 36);
  for (let i = 0; i < count; i++) {
    const mean = channels.reduce((sum, channel) => sum + channel[i], 0) / channels.length;
    view.setInt16(dataStart + 2 * i, Math.round(32767 * Math.max(-1, Math.min(mean, 1))), true);
  }
  return setSizes(bytes, dataStart);
}

// A WAVStream gathers a file as it arrives. It keeps the server's header, which marks the speech as synthetic.
export class WAVStream {
  #bytes = new Uint8Array(1 << 16);
  #length = 0;

  add(base64) {
    const piece = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
    if (this.#length + piece.length > this.#bytes.length) {
      const larger = new Uint8Array(2 * (this.#length + piece.length));
      larger.set(this.#bytes);
      this.#bytes = larger;
    }
    this.#bytes.set(piece, this.#length);
    this.#length += piece.length;
  }

  #dataStart() {
    const view = new DataView(this.#bytes.buffer);
    for (let at = 12; at + 8 <= this.#length; at += 8 + 2 * Math.ceil(view.getUint32(at + 4, true) / 2)) {
      if (String.fromCharCode(...this.#bytes.subarray(at, at + 4)) === "data") return at + 8;
    }
    return null;
  }

  samples() {
    const start = this.#dataStart();
    return start ? new Int16Array(this.#bytes.buffer, start, (this.#length - start) >> 1) : new Int16Array();
  }

  file() {
    return setSizes(this.#bytes.slice(0, this.#length), this.#dataStart());
  }
}
