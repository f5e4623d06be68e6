import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import sirv from 'sirv';
import { causeOf, InputError } from '../errors.js';

const HOST = '127.0.0.1';

/** Another site can point a name of its own at this machine. The port may differ, as through a tunnel. */
const OWN_HOST = /^(127\.0\.0\.1|localhost)(:\d+)?$/;

/**
 * Serves a folder on loopback, and gives its address. `files` go only to a page that was opened at that address: its key
 * keeps out the machine's other users, and no other page may send the header that carries it.
 */
export async function serve(site: string, files: readonly unknown[], port: number): Promise<string> {
  const key = randomUUID();
  const serveSite = sirv(site, { etag: true, maxAge: 0 });
  const server = createServer((request, response) => {
    const { host = '', authorization, 'sec-fetch-site': from = 'same-origin' } = request.headers;
    response.setHeader('x-content-type-options', 'nosniff');
    response.setHeader('content-security-policy', "frame-ancestors 'self'");
    if (!OWN_HOST.test(host)) response.writeHead(403).end();
    else if (request.url !== '/files') serveSite(request, response);
    else if (authorization !== key || from !== 'same-origin') response.writeHead(403).end();
    else
      response
        .writeHead(200, { 'content-type': 'application/json', 'cache-control': 'no-store' })
        .end(JSON.stringify(files));
  });
  await once(server.listen(port, HOST), 'listening').catch((error) => {
    throw new InputError(`cannot serve on port ${port}: ${causeOf(error)}`);
  });
  return `http://${HOST}:${(server.address() as AddressInfo).port}/${files.length > 0 ? `?key=${key}` : ''}`;
}
