import { existsSync, readFileSync, statSync } from 'node:fs';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { basename, extname, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { test as base, expect, type Page } from '@playwright/test';
import { PNG } from 'pngjs';
import { folder, largestDifference, nativeDecode, webRoot } from './media.ts';

const types: Record<string, string> = {
  '.html': 'text/html',
  '.js': 'text/javascript',
  '.css': 'text/css',
  '.wasm': 'application/wasm',
  '.svg': 'image/svg+xml',
};

/** The first part of a path lists how to behave, and the second names a folder. */
function serve(request: IncomingMessage, response: ServerResponse) {
  const [, manner, place, ...rest] = decodeURIComponent(
    new URL(request.url ?? '', 'http://localhost').pathname,
  ).split('/');
  const path = join(
    { media: folder, package: join(webRoot, 'package') }[place] ?? join(webRoot, 'dist'),
    ...rest,
  );
  if (manner.includes('no-head') && request.method === 'HEAD') return response.writeHead(403).end();
  if (!existsSync(path) || !statSync(path).isFile()) return response.writeHead(404).end();
  if (manner.includes('gzip')) response.setHeader('content-encoding', 'gzip');
  const file = manner.includes('gzip')
    ? gzipSync(readFileSync(path), { level: 1 })
    : readFileSync(path);
  const size = file.length;
  response.setHeader('content-type', types[extname(path)] ?? 'application/octet-stream');
  if (manner.includes('cors')) response.setHeader('access-control-allow-origin', '*');
  if (manner.includes('no-workers'))
    response.setHeader('content-security-policy', "worker-src 'none'");
  if (manner.includes('isolated')) {
    response.setHeader('cross-origin-opener-policy', 'same-origin');
    response.setHeader('cross-origin-embedder-policy', 'require-corp');
  }
  const range = manner.includes('ranges') ? /(\d+)-(\d+)/.exec(request.headers.range ?? '') : null;
  const [start, end] = range
    ? [Number(range[1]), Math.min(Number(range[2]), size - 1)]
    : [0, size - 1];
  if (range) response.setHeader('content-range', `bytes ${start}-${end}/${size}`);
  if (!manner.includes('chunked')) response.setHeader('content-length', end + 1 - start);
  response.writeHead(range ? 206 : 200);
  const body = file.subarray(start, end + 1);
  if (manner.includes('stalls')) return response.write(body.subarray(0, body.length / 2));
  if (manner.includes('breaks')) return response.write('', () => response.socket?.end());
  return response.end(body);
}

export class Player {
  readonly page: Page;
  readonly server: Server;

  constructor(page: Page, server: Server) {
    this.page = page;
    this.server = server;
  }

  url(manner: string, path: string) {
    return `http://localhost:${(this.server.address() as AddressInfo).port}/${manner}/${path}`;
  }

  async visit(manner = 'isolated', source?: string) {
    const query = source ? `?src=${encodeURIComponent(source)}` : '';
    await this.page.goto(this.url(manner, `site/index.html${query}`));
  }

  at(id: string) {
    return this.page.locator(`#${id}`);
  }

  choose(path: string) {
    return this.at('file').setInputFiles(path);
  }

  async open(path: string) {
    await this.choose(path);
    await expect(this.at('name')).toHaveText(basename(path));
  }

  /** Presses keys, and waits for the frame that they lead to. */
  async goTo(frame: number, ...keys: string[]) {
    for (const key of keys) await this.page.keyboard.press(key);
    await expect(this.at('frame')).toContainText(`Frame ${frame + 1} of`);
    await expect(this.at('stage')).toHaveAttribute('aria-busy', 'false');
  }

  /** RGBA. */
  async pixels() {
    const url = await this.page
      .locator('canvas')
      .evaluate((canvas: HTMLCanvasElement) => canvas.toDataURL());
    return PNG.sync.read(Buffer.from(url.split(',')[1], 'base64')).data;
  }

  async expectNativeFrame(path: string, frame: number) {
    expect(
      largestDifference(
        premultiplied(await this.pixels()),
        premultiplied(nativeDecode(path, 'rgba', frame)),
      ),
    ).toBeLessThanOrEqual(1);
  }
}

/** A canvas keeps colours multiplied by alpha. */
function premultiplied(rgba: Buffer) {
  return rgba.map((code, i) => (i % 4 === 3 ? code : Math.round((code * rgba[i | 3]) / 255)));
}

/** Fails a test whose page has an uncaught error, or sends anything anywhere. */
export const test = base.extend<{ player: Player }>({
  player: async ({ page }, use) => {
    const server = createServer(serve);
    await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
    const faults: string[] = [];
    page.on('pageerror', (error) => faults.push(String(error)));
    page.on('request', (request) => {
      const isLocal = /^http:\/\/(localhost|127\.0\.0\.1):/.test(request.url());
      if (!isLocal || !['GET', 'HEAD'].includes(request.method()))
        faults.push(`${request.method()} ${request.url()}`);
    });
    // The demo then stands still, which spares a software GPU.
    await page.emulateMedia({ reducedMotion: 'reduce' });
    await use(new Player(page, server));
    server.closeAllConnections();
    server.close();
    expect(faults).toEqual([]);
  },
});
