import { remembered, Store } from "./store";

/** Kept for this tab alone, and gone when it closes. */
export const token = remembered("sessionStorage", "berth-token");
/** Why the user must sign in again. */
export const signedOutFor = new Store("");

export class Refusal extends Error {
  constructor(
    /** 0 where no answer came. */
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

/** A route or a link, with what is put into it escaped: route`nodes/${name}`. */
export const route = (fixed: TemplateStringsArray, ...values: (string | number)[]): string =>
  String.raw({ raw: fixed }, ...values.map(encodeURIComponent));

export const deploymentRoute = (d: { project: string; name: string }): string =>
  route`projects/${d.project}/deployments/${d.name}`;

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

async function send(path: string, init: RequestInit, bearer = token.value): Promise<Response> {
  const headers = { authorization: `Bearer ${bearer}`, "content-type": "application/json", ...init.headers };
  const response = await fetch(`api/v1/${path}`, { ...init, headers, cache: "no-store" }).catch(() => {
    throw new Refusal(0, "The server does not answer.");
  });
  if (response.ok) return response;
  if (response.status === 401 && bearer === token.value) {
    signedOutFor.set("The server no longer takes that token.");
    token.set("");
  }
  const body: { error?: { message: string } } = await response.json().catch(() => ({}));
  throw new Refusal(response.status, body.error?.message ?? `The server answered ${response.status}.`);
}

export async function get<T>(path: string, signal?: AbortSignal): Promise<T> {
  return (await send(path, { signal })).json();
}

export async function post<T>(path: string, body: object = {}): Promise<T> {
  return (await send(path, { method: "POST", body: JSON.stringify(body) })).json();
}

export async function signIn(candidate: string): Promise<void> {
  if (!/^[!-~]+$/.test(candidate)) throw new Refusal(401, "not a token");
  await send("status", {}, candidate);
  token.set(candidate);
}

/** Hands over the body as it comes, until it ends. EventSource would do, if it could send a token. */
export async function follow(path: string, init: RequestInit, onText: (text: string) => void): Promise<void> {
  const reader = (await send(path, init)).body?.pipeThrough(new TextDecoderStream()).getReader();
  for (let piece = await reader?.read(); piece && !piece.done; piece = await reader?.read()) onText(piece.value);
}
