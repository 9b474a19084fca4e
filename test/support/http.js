import { once } from 'node:events';
import { createServer } from 'node:http';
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
