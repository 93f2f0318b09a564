// Takes on the person that another browser is, by their code.

import { byId, post, toast } from "../shared/dom.js";

/** @param {CallbackContext} context */
export async function useCode({ triggered }) {
  if (!triggered.some(({ value }) => value)) return;
  const { code: own, hasWork } = byId("carrying").dataset;
  const code = /** @type {HTMLInputElement} */ (byId("other-code")).value.trim();
  if (!code || code === own) return toast("Open Runs in the other browser, and paste its code here.");
  const warning = "This browser has files, labels or lessons of its own. Copy its code first, to get back to them:";
  if (hasWork === "true" && prompt(warning, own) === null) return;
  await post("person", code).then(() => location.reload(), (error) => toast(error.message));
}
