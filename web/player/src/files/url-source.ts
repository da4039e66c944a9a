import { readBlob, type Source } from './source.ts';

const flushBytes = 4 << 20;

/** For a server that ignores ranges. The browser keeps a large Blob on disk. */
class Download implements Source {
  readonly name: string;
  readonly isRemote = false;
  size: number | undefined;
  #blob = new Blob();
  #chunks: Uint8Array<ArrayBuffer>[] = [];
  #received = 0;
  #arrival: Promise<void> | undefined;
  #isBroken = false;

  constructor(name: string, response: Response) {
    this.name = name;
    const length = response.headers.has('content-encoding')
      ? null
      : response.headers.get('content-length');
    this.size = length === null ? undefined : Number(length);
    if (response.body) this.#receive(response.body.getReader());
  }

  async reaches(end: number): Promise<boolean> {
    while (this.#arrival && this.#received < end) await this.#arrival;
    if (this.#isBroken && this.#received === 0) throw new Error('the connection broke');
    return this.#received >= end;
  }

  async read(offset: number, length: number): Promise<Uint8Array> {
    await this.reaches(offset + length);
    if (offset + length > this.#blob.size) this.#flush();
    return readBlob(this.#blob, offset, length);
  }

  // A connection that breaks leaves a file that is cut off.
  #receive(reader: ReadableStreamDefaultReader<Uint8Array<ArrayBuffer>>): void {
    const take = (chunk?: Uint8Array<ArrayBuffer>): void => {
      if (!chunk) {
        this.#arrival = undefined;
        this.size = this.#received;
        return;
      }
      this.#chunks.push(chunk);
      this.#received += chunk.length;
      if (this.#received - this.#blob.size >= flushBytes) this.#flush();
      this.#receive(reader);
    };
    this.#arrival = reader
      .read()
      .then(
        ({ value }) => value,
        () => {
          this.#isBroken = true;
          return undefined;
        },
      )
      .then(take);
  }

  #flush(): void {
    this.#blob = new Blob([this.#blob, ...this.#chunks]);
    this.#chunks = [];
  }
}

async function request(url: URL, init: RequestInit): Promise<Response> {
  const response = await fetch(url, init).catch((cause: unknown) => {
    throw new Error(
      'the server cannot be reached, or does not let other sites read the file (CORS)',
      { cause },
    );
  });
  if (!response.ok) {
    throw new Error(`the server answered ${response.status} ${response.statusText}`.trim());
  }
  return response;
}

export function nameOf(address: string): string {
  const last =
    address
      .replace(/[?#].*/, '')
      .split('/')
      .pop() ?? '';
  try {
    return decodeURIComponent(last) || address;
  } catch {
    return last;
  }
}

export async function urlSource(address: string, signal: AbortSignal): Promise<Source> {
  const url = new URL(address, location.href);
  if (!['http:', 'https:'].includes(url.protocol))
    throw new Error('the address is not http or https');
  const name = nameOf(address);
  const range = (offset: number, length: number): Promise<Response> =>
    request(url, { signal, headers: { range: `bytes=${offset}-${offset + length - 1}` } });

  // A range fails if the file is empty, or if the server keeps it compressed.
  const first = await range(0, 1).catch(() => undefined);
  if (first && first.status !== 206) return new Download(name, first);
  // Another site's Content-Range is hidden unless that site exposes it.
  const size = Number(
    first &&
      (/\/(\d+)$/.exec(first.headers.get('content-range') ?? '')?.[1] ??
        (await request(url, { signal, method: 'HEAD' }).catch(() => undefined))?.headers.get(
          'content-length',
        )),
  );
  if (!size) return new Download(name, await request(url, { signal }));

  async function read(offset: number, wanted: number): Promise<Uint8Array> {
    const length = Math.min(wanted, size - offset);
    if (length <= 0) return new Uint8Array();
    const response = await range(offset, length);
    const bytes =
      response.status === 206 ? new Uint8Array(await response.arrayBuffer()) : undefined;
    if (bytes?.length !== length)
      throw new Error('the server did not send the range that was asked for');
    return bytes;
  }
  return { name, size, isRemote: true, read, reaches: (end) => Promise.resolve(end <= size) };
}
