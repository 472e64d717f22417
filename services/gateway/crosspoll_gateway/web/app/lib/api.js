// Requests to the gateway, which knows the browser by its cookie.

// A sleeping host does not refuse a connection, it only never answers.
const READ_MS = 15_000;

/** Fires "ended" when the gateway no longer knows us. */
export const session = new EventTarget();

class ApiError extends Error {
  /** A `status` of 0 means that nothing answered. */
  constructor(message, status) {
    super(message);
    this.status = status;
  }

  get isOutage() {
    return [0, 429, 502, 503, 504].includes(this.status);
  }
}

export const api = {
  get: (path, query) => call("GET", path, { query, signal: AbortSignal.timeout(READ_MS) }),
  post: (path, body, query) => call("POST", path, { body, query }),
  put: (path, body) => call("PUT", path, { body }),
  patch: (path, body) => call("PATCH", path, { body }),
  delete: (path, query) => call("DELETE", path, { query }),
};

/** A tag for paths, which escapes what is put into them: route`/devices/${name}`. */
export const route = (parts, ...values) => String.raw(parts, ...values.map(encodeURIComponent));

async function call(method, path, options) {
  const text = await (await request(method, path, options)).text().catch(noAnswer);
  return text ? JSON.parse(text) : null;
}

export async function request(method, path, { query = {}, body, signal } = {}) {
  const given = Object.entries(query).filter(([, value]) => value !== undefined);
  const search = given.length ? `?${new URLSearchParams(given)}` : "";
  const isFile = body instanceof Blob;
  const response = await fetch(`/v1${path}${search}`, {
    method,
    signal,
    cache: "no-store",
    headers: {
      "X-Crosspoll": "web",
      ...(body && { "Content-Type": isFile ? "application/octet-stream" : "application/json" }),
    },
    body: isFile ? body : body && JSON.stringify(body),
  }).catch(noAnswer);
  if (response.ok) return response;
  if (response.status === 401) session.dispatchEvent(new Event("ended"));
  const { detail } = await response.json().catch(() => ({}));
  throw new ApiError(detail ?? `The server answered ${response.status}.`, response.status);
}

function noAnswer() {
  throw new ApiError("crosspoll cannot be reached. Is its host awake?", 0);
}
