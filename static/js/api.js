export class ApiError extends Error {
  /** `status` is 0 when the server could not be reached. */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

const PATIENCE_MS = 120_000;
const MESSAGES = {
  401: "You are signed out. Reload the page to sign in.",
  404: "It was removed, or you are no longer a member of this case.",
};

export async function api(method, path, body) {
  const isBytes = body instanceof ArrayBuffer;
  let response, answer;
  try {
    response = await fetch(`/api${path}`, {
      method,
      body: isBytes ? new Blob([body]) : JSON.stringify(body),
      headers: {
        "Content-Type": isBytes ? "application/octet-stream" : "application/json",
        "X-CSRFToken": document.cookie.match(/\bvto_csrf=([^;]*)/)?.[1],
      },
      signal: AbortSignal.timeout(PATIENCE_MS),
    });
    const isJson = response.status !== 204 && response.headers.get("Content-Type")?.includes("json");
    answer = isJson ? await response.json() : {};
  } catch {
    throw new ApiError(0, "The server cannot be reached.");
  }
  if (response.ok) return answer;
  const faults = Array.isArray(answer.detail) && answer.detail.map(({ loc, msg }) => `${loc[2] ?? loc.at(-1)}: ${msg}`).join("; ");
  const detail = faults || answer.detail || `The server answered ${response.status}.`;
  throw new ApiError(response.status, MESSAGES[response.status] ?? detail);
}
