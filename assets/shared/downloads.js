// Fetches an export and hands it to the browser, with the button busy meanwhile.

import { element, toast } from "./dom.js";

/** The id of the button behind a callback, or null when buttons have only just appeared. */
function pressed(context) {
  return context.triggered[0]?.value ? context.triggered_id : null;
}

async function download(button, address, fileName, request = {}) {
  const setBusy = (loading) => window.dash_clientside.set_props(button, { loading });
  setBusy(true);
  try {
    const response = await fetch(address, request);
    if (!response.ok) return toast((await response.json()).error);
    const href = URL.createObjectURL(await response.blob());
    element("a", { href, download: fileName }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  } catch {
    toast("The download failed. Check that the server is running, and try again.");
  } finally {
    setBusy(false);
  }
}

export function exportRun(_clicks, run, layers, selection, context) {
  const button = pressed(context);
  if (!button) return;
  const { colour, background, k } = layers?.link ?? {};
  const options = { colour, background, k, rows: button.selected ? selection : null };
  const fileName = `${run.title.replace(/\.\w+(\.gz)?$/, "")} kappa ${run.link.kappa} ${button.export}`;
  download(button, `api/runs/${run.id}/files/${button.export}`, fileName, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(options),
  });
}

export function exportApplied(_clicks, { map, table }, context) {
  const button = pressed(context);
  if (!button) return;
  const name = `rows.${button.applied}`;
  download(button, `api/maps/${map}/applied/${table}/${name}`, `placed ${name}`);
}
