// A local server that speaks Ollama's API. It knows things only by their colour, and can be made to misbehave.
import { once } from 'node:events';
import { createServer } from 'node:http';
import sharp from 'sharp';
import { onTestFinished } from 'vitest';

async function byColor({ messages }) {
  const { content, images } = messages.at(-1);
  const [, name] = /^Is this an? (.*)\? /.exec(content) ?? [];
  if (!name) return 'left';
  const middle = await sharp(Buffer.from(images[0], 'base64'))
    .extract({ left: 256, top: 256, width: 1, height: 1 })
    .raw()
    .toBuffer();
  const shown = ['red ball', 'green box', 'blue box'][middle.indexOf(Math.max(...middle))];
  return shown.endsWith(name) ? 'Yes' : 'No';
}

/** Set `.chat` to a function of (response, body) to take over /api/chat. */
export async function fakeOllama({ capabilities = ['completion', 'vision'], hasModel = true } = {}) {
  const fake = { requests: [], abandoned: 0, chat: undefined };
  async function serve(request, response) {
    const bytes = Buffer.concat(await request.toArray());
    const body = request.url.startsWith('/api/blobs') ? bytes : JSON.parse(bytes.toString() || '{}');
    fake.requests.push({ url: request.url, body });
    response.on('close', () => (fake.abandoned += Number(!response.writableEnded)));
    const send = (status, json) => response.writeHead(status).end(JSON.stringify(json));
    if (request.method === 'HEAD') return send(404, {});
    if (request.url === '/api/show')
      return hasModel ? send(200, { capabilities }) : send(404, { error: 'model not found' });
    if (request.url !== '/api/chat') return send(200, {});
    return fake.chat ? fake.chat(response, body) : send(200, { done: true, message: { content: await byColor(body) } });
  }
  const server = createServer((request, response) => void serve(request, response).catch(() => response.destroy()));
  let port = 0;
  fake.start = async () => {
    await once(server.listen(port, '127.0.0.1'), 'listening');
    port = server.address().port;
  };
  fake.stop = () => server.close().closeAllConnections();
  fake.chats = () => fake.requests.filter(({ url }) => url === '/api/chat').map(({ body }) => body);
  await fake.start();
  onTestFinished(fake.stop);
  return Object.assign(fake, { url: `http://127.0.0.1:${port}` });
}
