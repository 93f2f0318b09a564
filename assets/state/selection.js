// The selection and its table stand on several pages. This hands them to whichever map is there.

import { byId } from "../shared/dom.js";

const mapModule = () => import(byId("gallery") ? "../map/gallery.js" : "../explore/page.js");

export const setSelection = async (rows) => void (await mapModule()).setSelection(rows);

export async function markLines(lines) {
  (await mapModule()).markRows((lines ?? []).map((line) => line.row - 1));
}
