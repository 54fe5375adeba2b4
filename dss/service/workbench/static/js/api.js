// Calls to the public API, with the token.

export const root = document.body.dataset.root;

const TOKEN_KEY = `dss:${root}:token`;

export const token = {
  get: () => localStorage.getItem(TOKEN_KEY),
  set: (value) => localStorage.setItem(TOKEN_KEY, value),
  clear: () => localStorage.removeItem(TOKEN_KEY),
};

/** The shell sets `signIn`, which resolves to whether the user did. */
export const hooks = { signIn: async () => false };

/** A problem document: `status`, `code`, `hint` and `errors`, with its `detail` as the message. */
export class ApiError extends Error {
  constructor(problem) {
    super(problem.detail);
    Object.assign(this, problem);
  }
}

/** path`/v1/rulesets/${name}/source` escapes each value. */
export const path = (parts, ...values) => String.raw({ raw: parts }, ...values.map(encodeURIComponent));

/**
 * The Response, or else an ApiError. Options: `query` (a list repeats its key), `json` or `body`, `headers`, `signal`.
 * A refusal for want of a token asks the user to sign in and tries again, unless `quiet` is set.
 * A busy service is asked again too.
 */
export async function request(method, route, options = {}) {
  const { query = {}, json, body, headers, signal, quiet, tries = 10 } = options;
  const pairs = Object.entries(query).flatMap(([key, value]) => [value ?? []].flat().map((each) => [key, each]));
  const bearer = token.get();
  let response;
  try {
    response = await fetch(`${root}${route}${pairs.length ? `?${new URLSearchParams(pairs)}` : ""}`, {
      method,
      signal,
      cache: "no-store",
      body: json === undefined ? body : JSON.stringify(json),
      headers: {
        ...(bearer && { Authorization: `Bearer ${bearer}` }),
        ...(json !== undefined && { "Content-Type": "application/json" }),
        ...headers,
      },
    });
  } catch (error) {
    if (error.name === "AbortError") throw error;
    throw new ApiError({
      code: "offline",
      detail: "the service does not answer",
      hint: "Check that it runs, and try again.",
    });
  }
  if (response.ok) return response;
  // A proxy's own error is no problem document.
  const problem = await response
    .json()
    .catch(() => ({ status: response.status, detail: `the service answered ${response.status}` }));
  if (problem.code === "busy" && tries > 1) {
    await new Promise((resolve) => setTimeout(resolve, 1000 * response.headers.get("Retry-After")));
    return request(method, route, { ...options, tries: tries - 1 });
  }
  if (["unauthorized", "forbidden"].includes(problem.code)) {
    if (!quiet && (await hooks.signIn())) return request(method, route, options);
    Object.assign(problem, { detail: "you need to sign in for this", hint: "Use Sign in, at the top of the page." });
  }
  throw new ApiError(problem);
}

const parsed = (method) => async (route, options) => (await request(method, route, options)).json();

export const get = parsed("GET");
export const post = parsed("POST");

/** Make `text` live in the place of the version `base`, or of nothing. */
export function publish(name, text, base, message) {
  const headers = base ? { "If-Match": `"${base}"` } : { "If-None-Match": "*" };
  return parsed("PUT")(path`/v1/rulesets/${name}/source`, { body: text, headers, query: { message: message || null } });
}
