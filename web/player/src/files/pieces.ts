import type { Source } from './source.ts';

const pieceBytes = 1 << 20;
const piecesAhead = 6;
const piecesKept = 48;

/** Reads a source in large pieces, a few ahead of need, and keeps the latest. */
export class Pieces {
  readonly source: Source;
  readonly #cache = new Map<number, Promise<Uint8Array>>();

  constructor(source: Source) {
    this.source = source;
  }

  async read(offset: number, length: number): Promise<Uint8Array> {
    const first = Math.floor(offset / pieceBytes);
    const count = Math.ceil((offset + length) / pieceBytes) - first;
    const needed = Array.from({ length: count }, (_, i) => this.#piece(first + i));
    for (let i = 0; i < piecesAhead; i++) void this.#piece(first + count + i);

    const bytes = new Uint8Array(length);
    let filled = 0;
    for (const piece of await Promise.all(needed)) {
      const part = piece.subarray((offset + filled) % pieceBytes).subarray(0, length - filled);
      bytes.set(part, filled);
      filled += part.length;
      if (piece.length < pieceBytes) break;
    }
    return bytes.subarray(0, filled);
  }

  /** For a few bytes whose surroundings may never be needed. */
  async peek(offset: number, length: number): Promise<DataView> {
    const piece = await this.#cache.get(Math.floor(offset / pieceBytes));
    let bytes = piece?.subarray(offset % pieceBytes).subarray(0, length);
    if (bytes?.length !== length) bytes = await this.source.read(offset, length);
    return new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  }

  #piece(number: number): Promise<Uint8Array> {
    let piece = this.#cache.get(number);
    if (!piece) {
      piece = this.source.read(number * pieceBytes, pieceBytes);
      piece.catch(() => this.#cache.delete(number));
    }
    this.#cache.delete(number);
    this.#cache.set(number, piece);
    const [oldest = 0] = this.#cache.keys();
    if (this.#cache.size > piecesKept) this.#cache.delete(oldest);
    return piece;
  }
}

export function lettersAt(view: DataView, offset: number): string {
  if (offset + 4 > view.byteLength) return '';
  return String.fromCharCode(...new Uint8Array(view.buffer, view.byteOffset + offset, 4));
}
