// The tab and the fields of the Compare and Clusters pages, kept in the link.

import { updateLink } from "../state/link.js";

export function keepInLink(study, _values, { triggered, triggered_id }) {
  updateLink({ study, ...(triggered_id?.field && { [triggered_id.field]: triggered[0].value }) });
}
