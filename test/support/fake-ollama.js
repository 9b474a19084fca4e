// A local server that speaks Ollama's API and chat completions. It knows things only by their colour, and can be made to misbehave.
import { once } from 'node:events';
import { createServer } from 'node:http';
import sharp from 'sharp';
import { onTestFinished } from 'vitest';

/** The question and the picture of a request in either form. */
export function questionIn({ messages }) {
  const { content, images } = messages.at(-1);
  const [text, base64] = Array.isArray(content)
    ? [content[1].text, content[0].image_url.url.split(',')[1]]
    : [content, images?.[0]];
  return { text, picture: base64 && Buffer.from(base64, 'base64') };
}

async function byColor(body) {
  const { text, picture } = questionIn(body);
  const [, name] = /^Is this an? (.*)\? /.exec(text) ?? [];
  if (!name) return text.includes('yes or no') ? 'Yes' : 'left';
  const middle = await sharp(picture).extract({ left: 256, top: 256, width: 1, height: 1 }).raw().toBuffer();
  const shown =
    Math.max(...middle) - Math.min(...middle) > 60
      ? ['red ball', 'green box', 'blue box'][middle.indexOf(Math.max(...middle))]
      : '';
  return shown.endsWith(name) ? 'Yes' : 'No';
}

/** A reply's body in the form that the request's URL asks for. */
export const replyWith = (url, content, { finish = 'stop', thinking } = {}) =>
  JSON.stringify(
    url.includes('completions')
      ? { choices: [{ finish_reason: finish, message: { content, reasoning: thinking } }] }
      : { done: finish !== null, done_reason: finish, message: { content, thinking } },
  );

/** Set `.chat` to a function of (response, body, url) to take over the questions. */
export async function fakeOllama({
  capabilities = ['completion', 'vision'],
  hasModel = true,
  offers,
  listed,
  template,
} = {}) {
  const fake = { requests: [], abandoned: 0, chat: undefined };
  async function serve(request, response) {
    const { url, headers } = request;
    const bytes = Buffer.concat(await request.toArray());
    const body = url.startsWith('/api/blobs') ? bytes : JSON.parse(bytes.toString() || '{}');
    fake.requests.push({ url, headers, body });
    response.on('close', () => (fake.abandoned += Number(!response.writableEnded)));
    const send = (status, json) => response.writeHead(status).end(JSON.stringify(json));
    if (request.method === 'HEAD') return send(404, {});
    if (url === '/api/show')
      return hasModel ? send(200, { capabilities, template }) : send(404, { error: 'model not found' });
    if (url === '/v1/models') {
      const models = [{ capabilities: capabilities.map((word) => word.replace('vision', 'multimodal')) }];
      return send(200, {
        data: [{ id: 'served-vlm', owned_by: hasModel ? 'llamacpp' : 'vllm', sidewise: offers, ...listed }],
        models,
      });
    }
    if (!url.includes('/chat')) return send(200, {});
    return fake.chat ? fake.chat(response, body, url) : response.end(replyWith(url, await byColor(body)));
  }
  const server = createServer((request, response) => void serve(request, response).catch(() => response.destroy()));
  let port = 0;
  fake.start = async () => {
    await once(server.listen(port, '127.0.0.1'), 'listening');
    port = server.address().port;
  };
  fake.stop = () => server.close().closeAllConnections();
  fake.chats = () => fake.requests.filter(({ url }) => url.includes('/chat')).map(({ body }) => body);
  await fake.start();
  onTestFinished(fake.stop);
  return Object.assign(fake, { url: `http://127.0.0.1:${port}` });
}
