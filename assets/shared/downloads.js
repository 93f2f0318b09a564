// Fetches an export and hands it to the browser, with the button busy meanwhile.

import { element, setProps, toast } from "./dom.js";

const PATIENCE_MS = 3000;

/** Null when buttons have only just appeared. @template Id @param {CallbackContext<Id>} context */
const pressed = ({ triggered, triggered_id }) => (triggered[0]?.value ? triggered_id : null);

/** @param {object} button @param {string} address @param {string} fileName @param {RequestInit} request */
async function download(button, address, fileName, request = {}) {
  /** @param {boolean} loading */
  const setBusy = (loading) => setProps(button, { loading });
  setBusy(true);
  const notice = setTimeout(() => toast("Still making the file. If it needs more maps, Runs shows how many are left."), PATIENCE_MS);
  try {
    const response = await fetch(address, request);
    if (!response.ok) return toast((await response.json()).error);
    const href = URL.createObjectURL(await response.blob());
    // The server knows whether a map's labels were shuffled, and says so in its own name for the file.
    const isShuffled = response.headers.get("Content-Disposition")?.includes("shuffled");
    element("a", { href, download: isShuffled ? `shuffled ${fileName}` : fileName }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  } catch {
    toast("The download failed. Check that the server is running, and try again.");
  } finally {
    clearTimeout(notice);
    setBusy(false);
  }
}

/**
 * @param {unknown} _clicks @param {{run: string, name: string, columns: string[]}} subject @param {Layers | null} layers
 * @param {number[] | null} selection @param {string} title @param {string[]} kept
 * @param {CallbackContext<{export: string, selected: boolean}>} context
 */
export async function exportRun(_clicks, { run, name, columns }, layers, selection, title, kept, context) {
  const button = pressed(context);
  if (!button) return;
  const options = {
    ...layers?.choices,
    ...(await import("../explore/page.js")).viewOnShow(),
    rows: button.selected ? selection : null,
    title,
    leave_out: columns.filter((column) => !kept.includes(column)),
    include: kept.filter((column) => !columns.includes(column)),
  };
  download(button, `api/runs/${run}/files/${button.export}`, `${name} ${button.export}`, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(options),
  });
}

/** @param {unknown} _clicks @param {{map: string, table: string}} subject @param {CallbackContext<{applied: string}>} context */
export function exportApplied(_clicks, { map, table }, context) {
  const button = pressed(context);
  if (!button) return;
  const name = `rows.${button.applied}`;
  download(button, `api/maps/${map}/applied/${table}/${name}`, `placed ${name}`);
}
