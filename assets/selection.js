// The selection and its table stand on several pages. This hands them to whichever map is there.

import { byId } from "./dom.js";

const mapModule = () => import(byId("gallery") ? "./gallery.js" : "./explore.js");

export const setSelection = async (rows) => void (await mapModule()).setSelection(rows);

export async function markLines(lines) {
  (await mapModule()).markRows((lines ?? []).map((line) => line.row - 1));
}
