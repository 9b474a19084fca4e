import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { basename, join } from 'node:path';
import { onTestFinished } from 'vitest';

/** A server on loopback for one test, with the paths and the credentials of the requests that it got. */
export async function serve(respond) {
  const urls = [];
  const authorizations = [];
  const server = createServer((request, response) => {
    urls.push(request.url);
    authorizations.push(request.headers.authorization);
    void respond(request, response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, urls, authorizations };
}

/** Answers as the hub does for a repository that holds the files of `folder`. */
export function sendFileOf(folder, { url }, response) {
  const path = join(folder, basename(url));
  return existsSync(path) ? response.end(readFileSync(path)) : response.writeHead(404).end();
}
