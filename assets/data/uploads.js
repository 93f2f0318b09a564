// Drop zones. A file streams straight from disk to the server, and never passes through Dash.

import { count, element, setStore } from "../shared/dom.js";

/** How much a file's name says that it describes another file's rows. @param {File} file */
const describing = ({ name }) => 2 * Number(/meta|label/i.test(name)) + Number(/sample|annot|pheno|coldata/i.test(name));

/** @param {Event} event */
const stay = (event) => event.preventDefault();

export function enableDropZones() {
  for (const zone of /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll(".drop-zone"))) {
    const [button] = zone.getElementsByTagName("button");
    const picker = element("input", { type: "file", hidden: true, multiple: button.dataset.mostFiles !== "1" });
    button.after(picker);
    button.onclick = () => picker.click();
    picker.onchange = () => {
      void receive(zone, button, [...(picker.files ?? [])]);
      picker.value = "";
    };
    button.ondragover = () => button.classList.add("over");
    button.ondragleave = () => button.classList.remove("over");
    button.ondrop = (event) => {
      button.classList.remove("over");
      void receive(zone, button, [...(event.dataTransfer?.files ?? [])]);
    };
  }
  // Or a file that just misses a zone would replace the page.
  for (const name of ["dragover", "drop"]) addEventListener(name, stay);
  return true;
}

/** @param {HTMLElement} zone @param {HTMLButtonElement} button @param {File[]} files */
async function receive(zone, button, files) {
  const { store = "", limit, mostFiles } = button.dataset;
  const [status] = zone.getElementsByClassName("upload-status");
  const [file, metadata] = files.toSorted((a, b) => describing(a) - describing(b));
  if (!file) return;
  button.disabled = true;
  try {
    if (files.length > Number(mostFiles) || (metadata && describing(metadata) === describing(file))) {
      throw new Error("Add one file at a time, or a table with a file named like metadata.tsv or samples.csv.");
    }
    const data = await put(file, zone.dataset.describes ?? "", Number(limit), status);
    const described = metadata ? await put(metadata, data, Number(limit), status) : data;
    if (zone.isConnected) setStore(store, described);
    status.replaceChildren();
  } catch (error) {
    const { message } = /** @type {Error} */ (error);
    status.replaceChildren(element("div", { className: "problem", role: "alert" }, message));
  } finally {
    button.disabled = false;
  }
}

/**
 * XMLHttpRequest, because fetch cannot report an upload's progress.
 * @param {File} file
 * @param {string} describes The upload that this file is the metadata of, if any.
 * @param {number} limit
 * @param {Element} status
 * @returns {Promise<string>}
 */
function put(file, describes, limit, status) {
  const megabytes = (/** @type {number} */ bytes) => `${count(Math.ceil(bytes / 1e6))} MB`;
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
      const cause = request.status === 413
        ? "A proxy in front of this server refuses so large a file. Whoever runs it can raise the limit."
        : "The upload was cut off. Try it again.";
      reject(new Error(request.response?.error ?? cause));
    };
    request.send(file);
  });
}
