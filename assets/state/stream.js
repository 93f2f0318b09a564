// Pulls a run's frames from the server. `sta_explorer/service/training/frames.py` describes the messages.

const ARRAYS = {
  uint8: Uint8Array,
  uint16: Uint16Array,
  int16: Int16Array,
  uint32: Uint32Array,
  float32: Float32Array,
};
const KEPT_RUNS = 24;

/** Names this tab to the server, which drops its claim on one run when it moves to another. */
export const TAB = Math.random().toString(36).slice(2);

/** @param {ArrayBuffer} buffer @returns {unknown[]} */
export function unpack(buffer) {
  const messages = [];
  for (let offset = 0; offset < buffer.byteLength; ) {
    const size = new DataView(buffer).getUint32(offset, true);
    const header = new TextDecoder().decode(new Uint8Array(buffer, offset + 4, size));
    const { arrays, ...message } = JSON.parse(header);
    offset += 4 + size;
    for (const [name, type, length] of /** @type {[string, keyof ARRAYS, number][]} */ (arrays)) {
      message[name] = new ARRAYS[type](buffer, offset, length);
      offset += Math.ceil(message[name].byteLength / 4) * 4;
    }
    messages.push(message);
  }
  return messages;
}

/** From Base64. @param {string} text */
export const unpackText = (text) => unpack(Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0)).buffer);

/** @template {unknown[]} Messages @param {string} address @returns {Promise<Messages>} */
export async function fetchMessages(address) {
  const response = await fetch(address);
  if (!response.ok) throw Object.assign(new Error(response.statusText), { status: response.status });
  return /** @type {Messages} */ (unpack(await response.arrayBuffer()));
}

/** What the browser has of one run: its report, its scene and its frames so far. */
class Stream {
  /** @type {RunReport} */
  report = { status: "queued", claimed: true };
  /** @type {Scene | null} */
  scene = null;
  /** @type {Frame[]} */
  frames = [];
  isOffline = false;
  #isFetched = false;

  /** @param {string} id */
  constructor(id) {
    this.id = id;
  }

  get isComplete() {
    return this.report.status === "done" && this.frames.length === this.scene?.frame_count;
  }

  async pull() {
    const start = this.#messageCount();
    try {
      /** @type {[RunReport, ...unknown[]]} */
      const [report, ...messages] = await fetchMessages(`api/runs/${this.id}/frames?start=${start}`);
      // Another pull may have landed meanwhile.
      const fresh = messages.slice(this.#messageCount() - start);
      this.scene ??= /** @type {Scene | undefined} */ (fresh.shift()) ?? null;
      this.frames.push(.../** @type {Frame[]} */ (fresh));
      this.report = report;
      this.isOffline = false;
    } catch (error) {
      const { status } = /** @type {{status?: number}} */ (error);
      this.isOffline = status !== 404;
      if (status === 404) this.report = { status: "failed", error: "It is no longer on the server." };
    }
  }

  /** For a finished run that no player follows. @param {() => void} onArrival */
  fetchOnce(onArrival) {
    if (!this.isComplete && !this.#isFetched) this.pull().then(onArrival);
    this.#isFetched = true;
  }

  /** Pause, resume or cancel this person's claim. @param {string} action */
  async steer(action) {
    try {
      await fetch(`api/runs/${this.id}/${action}?tab=${TAB}`, { method: "POST" });
    } catch {
      this.isOffline = true;
    }
  }

  #messageCount() {
    return this.scene ? this.frames.length + 1 : 0;
  }
}

/** @type {Map<string, Stream>} */
const streams = new Map();

/** Recent runs stay in memory, so that a κ already seen comes back at once. @param {string} id */
export function streamOf(id) {
  const stream = streams.get(id) ?? new Stream(id);
  streams.delete(id);
  streams.set(id, stream);
  if (streams.size > KEPT_RUNS) streams.delete([...streams.keys()][0]);
  return stream;
}
