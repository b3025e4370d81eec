import { persistentStore, Store } from "./store";

/** The user's token. It is kept only for this tab, until the tab closes. */
export const token = persistentStore("sessionStorage", "berth-token");
/** Why the user must sign in again. */
export const signOutReason = new Store("");

export class ApiError extends Error {
  constructor(
    /** The HTTP status, or 0 if the server did not answer. */
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

/** A template tag that URL-encodes the inserted values: route`nodes/${name}`. */
export const route = (fixed: TemplateStringsArray, ...values: (string | number)[]): string =>
  String.raw({ raw: fixed }, ...values.map(encodeURIComponent));

export const deploymentRoute = (d: { project: string; name: string }): string =>
  route`projects/${d.project}/deployments/${d.name}`;

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

async function send(path: string, init: RequestInit, bearer = token.value): Promise<Response> {
  const headers = { authorization: `Bearer ${bearer}`, "content-type": "application/json", ...init.headers };
  const response = await fetch(`api/v1/${path}`, { ...init, headers, cache: "no-store" }).catch(() => {
    throw new ApiError(0, "The server does not answer.");
  });
  if (response.ok) return response;
  if (response.status === 401 && bearer === token.value) {
    signOutReason.set("The server no longer takes that token.");
    token.set("");
  }
  const body: { error?: { message: string } } = await response.json().catch(() => ({}));
  throw new ApiError(response.status, body.error?.message ?? `The server answered ${response.status}.`);
}

export async function get<T>(path: string, signal?: AbortSignal): Promise<T> {
  return (await send(path, { signal })).json();
}

export async function post<T>(path: string, body: object = {}): Promise<T> {
  return (await send(path, { method: "POST", body: JSON.stringify(body) })).json();
}

export async function signIn(candidate: string): Promise<void> {
  if (!/^[!-~]+$/.test(candidate)) throw new ApiError(401, "not a token");
  await send("status", {}, candidate);
  token.set(candidate);
}

/** Streams a reply to `onText` until it ends. EventSource is not used because it cannot send a token. */
export async function follow(path: string, init: RequestInit, onText: (text: string) => void): Promise<void> {
  const reader = (await send(path, init)).body?.pipeThrough(new TextDecoderStream()).getReader();
  for (let piece = await reader?.read(); piece && !piece.done; piece = await reader?.read()) onText(piece.value);
}
