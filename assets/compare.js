// The Compare page's controls, kept in its link.

import { updateLink } from "./link.js";

export function keepInLink(study, seeds, from, to, beside) {
  updateLink({ study, seeds, from, to, beside: beside ? "1" : null });
}
