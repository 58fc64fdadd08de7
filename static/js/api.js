// Calls to the REST API with the browser's session.

const TIMEOUT_MS = 30_000;

/** A failed call. `status` is 0 when no reply came, and `fields` maps field names to what is wrong with them. */
export class ApiError extends Error {
  constructor(status, body = {}) {
    const { detail, ...fields } = body;
    super();
    this.status = status;
    this.fields = fields;
    // A sign-in from another tab replaces the CSRF token, which calls for the same cure as an expired one.
    this.signedOut = status === 401 || (status === 403 && /^CSRF/.test(detail));
    this.temporary = status === 0 || status === 429 || status >= 500;
    this.message = this.signedOut
      ? "Your sign-in has expired."
      : (detail ?? (Object.values(fields).flat().join(" ") || describe(status)));
  }
}

function describe(status) {
  if (status === 0) return "The server cannot be reached.";
  if (status === 413) return "The file is larger than this server accepts.";
  return `The server could not do that (error ${status}).`;
}

/** Resolves to the reply's JSON. `body` is FormData for an upload, and otherwise is sent as JSON. */
export async function api(method, path, body) {
  const { api: root, csrf } = document.body.dataset;
  const request = { method, body, headers: { Accept: "application/json", "X-CSRFToken": csrf } };
  if (!(body instanceof FormData)) {
    request.headers["Content-Type"] = "application/json";
    request.body = JSON.stringify(body);
    request.signal = AbortSignal.timeout(TIMEOUT_MS);
  }
  let response, reply;
  try {
    response = await fetch(root + path, request);
    const isJson = response.status !== 204 && response.headers.get("Content-Type")?.includes("json");
    reply = isJson ? await response.json() : {};
  } catch {
    throw new ApiError(0);
  }
  if (!response.ok) throw new ApiError(response.status, reply);
  return reply;
}

/** The API path of the project that this page belongs to. */
export const project = `projects/${document.body.dataset.project}/`;
