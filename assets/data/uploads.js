// Drop zones. A file streams straight from disk to the server, and never passes through Dash.

import { count, element, setStore } from "../shared/dom.js";

/** How much a file's name says that it describes another file's rows. @param {File} file */
const describing = ({ name }) => /\.(fcs|png|jpe?g|webp)$|(matrix\.mtx|(features|genes|barcodes)\.tsv)(\.gz)?$/i.test(name)
  ? 0
  : 2 * Number(/meta|label/i.test(name)) + Number(/sample|annot|pheno|coldata/i.test(name));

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
  if (!files.length) return;
  button.disabled = true;
  try {
    if (files.length > Number(mostFiles)) {
      throw new Error(mostFiles === "1" ? "Add one file at a time." : `Put more than ${mostFiles} files in a zip.`);
    }
    const sheet = await sampleSheet(files);
    const data = await send(files.filter((file) => file !== sheet), zone.dataset.describes ?? "", Number(limit), status);
    const described = sheet ? await send([sheet], data, Number(limit), status) : data;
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
 * The one file whose name says that it describes the others, unless it starts as one of them does.
 * @param {File[]} files
 */
async function sampleSheet(files) {
  const [likeliest, next] = files.toSorted((a, b) => describing(b) - describing(a));
  if (!next || describing(likeliest) === describing(next)) return undefined;
  const starts = await Promise.all([likeliest, next].map((file) => file.slice(0, 500).text()));
  const [own, other] = starts.map((text) => text.split(/[\r\n]/)[0]);
  return own === other ? undefined : likeliest;
}

/**
 * XMLHttpRequest, because fetch cannot report an upload's progress.
 * @param {File[]} files Several are one table.
 * @param {string} describes The upload that this file is the metadata of, if any.
 * @param {number} limit
 * @param {Element} status
 * @returns {Promise<string>}
 */
function send(files, describes, limit, status) {
  const megabytes = (/** @type {number} */ bytes) => `${count(Math.ceil(bytes / 1e6))} MB`;
  const empty = files.find((file) => !file.size);
  if (empty) throw new Error(`${empty.name} is empty.`);
  const isOne = files.length === 1;
  const name = isOne ? files[0].name : `${count(files.length)} files`;
  const size = files.reduce((sum, file) => sum + file.size, 0);
  if (size > limit) {
    throw new Error(`${name} ${isOne ? "is" : "are"} ${megabytes(size)}, and the limit is ${megabytes(limit)}.`);
  }
  const bar = element("progress", { max: size, value: 0, ariaLabel: "Upload" });
  status.replaceChildren(element("p", { className: "hint" }, `Uploading ${name}…`), bar);
  const form = new FormData();
  for (const file of files) form.append("file", file);
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open(isOne ? "PUT" : "POST", `api/uploads?${new URLSearchParams({ name, describes })}`);
    request.responseType = "json";
    request.upload.onprogress = (event) => (bar.value = event.loaded);
    request.onloadend = () => {
      if (request.status === 200) return resolve(request.response.data);
      const cause = request.status === 413
        ? "A proxy in front of this server refuses so large a file. Whoever runs it can raise the limit."
        : "The upload was cut off. Try it again.";
      reject(new Error(request.response?.error ?? cause));
    };
    request.send(isOne ? files[0] : form);
  });
}
