// Records from the microphone.

const maxSeconds = 30;

const problems = {
  NotAllowedError: "The microphone is blocked. Allow it for this page, or choose a file.",
  NotFoundError: "No microphone was found. Connect one, or choose a file.",
};

// startRecording resolves, once the microphone is on, to a way to stop it and the promise of the recording.
export async function startRecording(onSecond) {
  if (!navigator.mediaDevices) {
    throw new Error("Browsers allow recording only on localhost or over HTTPS. Choose a file instead.");
  }
  // Processing that is meant for calls would be cloned along with the voice.
  const audio = { echoCancellation: false, noiseSuppression: false, autoGainControl: false };
  const stream = await navigator.mediaDevices.getUserMedia({ audio }).catch((error) => {
    throw new Error(problems[error.name] ?? "The microphone cannot be opened. Close what is using it, or choose a file.");
  });
  const recorder = new MediaRecorder(stream, { audioBitsPerSecond: 192000 });
  const pieces = [];
  recorder.addEventListener("dataavailable", ({ data }) => pieces.push(data));

  let seconds = 0;
  const clock = setInterval(() => (++seconds < maxSeconds ? onSecond(seconds) : recorder.stop()), 1000);
  const recording = new Promise((resolve) => {
    recorder.addEventListener("stop", () => {
      clearInterval(clock);
      for (const track of stream.getTracks()) track.stop();
      resolve(new Blob(pieces, { type: pieces[0]?.type }));
    });
  });
  recorder.start();
  onSecond(0);
  return { stop: () => recorder.stop(), recording };
}
