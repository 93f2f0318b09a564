// Drop zones. A file streams straight from disk to the server, and never passes through Dash.

import { count, element, setStore } from "./dom.js";
import { updateView } from "../state/view.js";

const looksLikeMetadata = (file) => /meta|label/i.test(file.name);
let shownTable = null;

export function showTable(data) {
  shownTable = data;
  if (data) updateView({ data, label: null, grid: null });
}

export function enableDropZones() {
  for (const button of document.querySelectorAll("[data-store]")) {
    const { store } = button.dataset;
    const picker = element("input", { type: "file", hidden: true, multiple: store === "dropped-table" });
    button.after(picker);
    button.onclick = () => picker.click();
    picker.onchange = () => {
      receive(button, [...picker.files]);
      picker.value = "";
    };
    button.ondragover = () => button.classList.add("over");
    button.ondragleave = () => button.classList.remove("over");
    button.ondrop = (event) => {
      button.classList.remove("over");
      receive(button, [...event.dataTransfer.files]);
    };
  }
  // Or a file that just misses a zone would replace the page.
  for (const name of ["dragover", "drop"]) addEventListener(name, (event) => event.preventDefault());
  return true;
}

async function receive(button, files) {
  const { store, limit } = button.dataset;
  const status = button.parentElement.querySelector(".upload-status");
  const [file, metadata] = files.toSorted((a, b) => looksLikeMetadata(a) - looksLikeMetadata(b));
  if (!file) return;
  button.disabled = true;
  try {
    if (files.length > 2 || (metadata && !looksLikeMetadata(metadata))) {
      throw new Error("Add one table at a time, or vectors with a file named like metadata.tsv.");
    }
    const send = (sent, describes) => put(sent, describes, Number(limit), status);
    const data = await send(file, store === "dropped-metadata" ? shownTable : "");
    setStore(store, metadata ? await send(metadata, data) : data);
    status.replaceChildren();
  } catch (error) {
    status.replaceChildren(element("div", { className: "problem", role: "alert" }, error.message));
  } finally {
    button.disabled = false;
  }
}

/** XMLHttpRequest, because fetch cannot report an upload's progress. */
function put(file, describes, limit, status) {
  const megabytes = (bytes) => `${count(Math.ceil(bytes / 1e6))} MB`;
  if (!file.size) throw new Error(`${file.name} is empty.`);
  if (file.size > limit) {
    throw new Error(`${file.name} is ${megabytes(file.size)}, and the limit is ${megabytes(limit)}.`);
  }
  const bar = element("progress", { max: file.size, value: 0, ariaLabel: "Upload" });
  status.replaceChildren(element("p", { className: "hint" }, `Uploading ${file.name}…`), bar);
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open("PUT", `api/uploads?${new URLSearchParams({ name: file.name, describes })}`);
    request.responseType = "json";
    request.upload.onprogress = (event) => (bar.value = event.loaded);
    request.onloadend = () => {
      if (request.status === 200) return resolve(request.response.data);
      reject(new Error(request.response?.error ?? "The upload was cut off. Try it again."));
    };
    request.send(file);
  });
}
