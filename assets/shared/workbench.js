// The tab and the fields of the Compare and Clusters pages, kept in the link.

import { updateView } from "../state/view.js";

export function keepInLink(study, _values, { triggered, triggered_id }) {
  updateView({ study, ...(triggered_id?.field && { [triggered_id.field]: triggered[0].value }) });
}
