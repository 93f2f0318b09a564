// The address bar always holds the whole view.

export const fromLink = (name) => new URLSearchParams(location.search).get(name);

/** A value of null takes its name out of the link. */
export function updateLink(changes) {
  const query = new URLSearchParams(location.search);
  for (const [name, value] of Object.entries(changes)) {
    if (value === null) query.delete(name);
    else query.set(name, value);
  }
  const search = query.size ? `?${query}` : "";
  if (search !== location.search) history.replaceState(null, "", location.pathname + search);
}
