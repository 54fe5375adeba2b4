// What a view keeps in its URL.

export const fragment = () => new URLSearchParams(location.hash.slice(1));

/** Put these parameters in the page's URL. A list repeats its key, and null removes it. */
export function setParameters(changes) {
  const url = new URL(location);
  for (const [key, value] of Object.entries(changes)) {
    url.searchParams.delete(key);
    for (const each of [value ?? []].flat()) url.searchParams.append(key, each);
  }
  history.replaceState(null, "", url);
}
