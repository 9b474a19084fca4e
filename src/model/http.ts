// Every request to a model server is made here.
import { withoutSecrets } from './secrets.ts';

export interface Endpoint {
  url: string;
  /** Whether SIDEWISE_API_KEY is meant for it. */
  getsKey: boolean;
}

const MAX_REPLY_BYTES = 16e6;
const MAX_ERROR_CHARACTERS = 4000;
/** For a rate limit that comes with no Retry-After. */
const DEFAULT_PAUSE_S = 20;

export class HttpError extends Error {
  readonly status: number;
  /** The start of what the server sent. */
  readonly body: string;
  readonly retryAfterS?: number;
  constructor({ status, headers }: Response, wholeBody: string) {
    const body = withoutSecrets(wholeBody.slice(0, MAX_ERROR_CHARACTERS));
    super(`HTTP ${status} ${/"(?:error|message|detail)":\s*"((?:[^"\\]|\\.)*)"/.exec(body)?.[1] ?? ''}`.trim());
    this.status = status;
    this.body = body;
    // Seconds, or a date.
    const given = headers.get('retry-after') ?? '';
    const seconds = /^[\d.]+$/.test(given) ? Number(given) : (Date.parse(given) - Date.now()) / 1000;
    if (!Number.isNaN(seconds)) this.retryAfterS = Math.max(0, seconds);
    else if (status === 429) this.retryAfterS = DEFAULT_PAUSE_S;
  }
}

export const isLoopback = (url: string): boolean => /^(localhost|127\.[\d.]+|\[::1\])$/.test(new URL(url).hostname);

/** The header for a variable of the environment, if it is set. */
export function authorizationFrom(variable: string): { authorization?: string } {
  const key = process.env[variable]?.trim();
  if (!key) return {};
  if (!/^[!-~]+$/.test(key))
    throw new Error(`${variable} holds a space, a line break or a character that is not ASCII`);
  return { authorization: `Bearer ${key}` };
}

/** A redirect is refused, since it would take the picture to another server. */
export async function request({ url, getsKey }: Endpoint, path: string, init: RequestInit): Promise<Response> {
  return fetch(url + path, {
    method: init.body ? 'POST' : 'GET',
    ...init,
    headers: { 'content-type': 'application/json', ...(getsKey && authorizationFrom('SIDEWISE_API_KEY')) },
    redirect: 'error',
  });
}

/** The body of a successful reply. */
export async function fetchText(endpoint: Endpoint, path: string, init: RequestInit): Promise<string> {
  const response = await request(endpoint, path, init);
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of (response.body ?? []) as AsyncIterable<Uint8Array>) {
    if ((bytes += chunk.length) > MAX_REPLY_BYTES) throw new SyntaxError('the reply is too long');
    chunks.push(chunk);
  }
  const text = Buffer.concat(chunks).toString();
  if (response.ok) return text;
  throw new HttpError(response, text);
}
