import { persistentStore, Store } from "./store";

/** The user's token. It is kept only for this tab, until the tab closes. */
export const token = persistentStore("sessionStorage", "berth-token");
/** Why the user must sign in again. */
export const signOutReason = new Store("");

/** Longer than a server holds a request while the leader changes. */
const PATIENCE_MS = 20_000;

export class ApiError extends Error {
  constructor(
    /** The HTTP status, or 0 if the server did not answer. */
    readonly status: number,
    message: string,
    /** The server's name for the error, such as `plan_changed`. */
    readonly code = "",
  ) {
    super(message);
  }

  /** Whether the server has answered the request itself, so that asking again would give the same. */
  get isRefusal(): boolean {
    return this.status >= 400 && this.status < 500;
  }

  /** Whether a change that ended with this error may have been made. A proxy gives 502 if it loses the server. */
  get leavesOutcomeUnknown(): boolean {
    return [0, 502, 504].includes(this.status);
  }
}

/** A template tag that URL-encodes the inserted values: route`nodes/${name}`. */
export const route = (fixed: TemplateStringsArray, ...values: (string | number)[]): string =>
  String.raw({ raw: fixed }, ...values.map(encodeURIComponent));

export const deploymentRoute = (d: { project: string; name: string }): string =>
  route`projects/${d.project}/deployments/${d.name}`;

export const asApiError = (error: unknown): ApiError =>
  error instanceof ApiError ? error : new ApiError(0, "The server's answer could not be read.");

export interface RequestOptions {
  /** With a body, the request is a POST. */
  body?: object;
  signal?: AbortSignal;
  /** How long the server may be silent, before or during its answer. */
  patienceMs?: number;
  bearer?: string;
}

async function exchange(path: string, options: RequestOptions): Promise<{ status: number; text: string }> {
  const { body, signal, patienceMs = PATIENCE_MS, bearer = token.value } = options;
  const ending = new AbortController();
  const end = () => ending.abort();
  signal?.addEventListener("abort", end);
  let timer = setTimeout(end, patienceMs);
  try {
    const response = await fetch(`api/v1/${path}`, {
      method: body ? "POST" : "GET",
      body: body && JSON.stringify(body),
      headers: { authorization: `Bearer ${bearer}`, "content-type": "application/json" },
      cache: "no-store",
      signal: ending.signal,
    });
    const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
    let text = "";
    for (let piece = await reader?.read(); piece && !piece.done; piece = await reader?.read()) {
      text += piece.value;
      clearTimeout(timer);
      timer = setTimeout(end, patienceMs);
    }
    return { status: response.status, text };
  } catch {
    throw new ApiError(0, "The server does not answer.");
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", end);
  }
}

/** The server says where in a request's body a mistake is. The user of a form never saw that body. */
const withoutPosition = (message: string): string => message.replace(/^request(:\d+)*: /gm, "");

function errorOf(status: number, text: string): ApiError {
  try {
    const { message, code } = JSON.parse(text).error;
    return new ApiError(status, withoutPosition(message), code);
  } catch {
    return new ApiError(status, `The server answered ${status}.`);
  }
}

/** The server's words, if it refused the token for having expired. */
export const expiryOf = ({ message }: ApiError): string | undefined =>
  message.includes("has expired") ? message : undefined;

/** The text of the answer. Any failure is thrown as an ApiError. */
export async function request(path: string, options: RequestOptions = {}): Promise<string> {
  const bearer = options.bearer ?? token.value;
  const { status, text } = await exchange(path, options);
  if (status < 300) return text;
  const error = errorOf(status, text);
  if (status === 401 && bearer === token.value) {
    signOutReason.set(expiryOf(error) ?? "The server no longer takes that token.");
    token.set("");
  }
  throw error;
}

export async function signIn(candidate: string): Promise<void> {
  if (!/^[!-~]+$/.test(candidate)) throw new ApiError(401, "not a token");
  await request("status", { bearer: candidate });
  token.set(candidate);
}
