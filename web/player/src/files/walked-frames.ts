import { checkFrameSize, CutOff, type Frames } from './clip.ts';
import type { Pieces } from './pieces.ts';

export interface Extent {
  offset: number;
  size: number;
}

/** The frame at or after an offset, or undefined at the end of the file. */
export type Locate = (offset: number, index: number) => Promise<Extent | undefined>;

const minFrameBytes = 8;
/** Below this, a read for each frame's size costs more than reading the frames too. */
const smallFrameBytes = 32 << 10;

/** The frames of a file with no index, where each tells the place of the next. */
export class WalkedFrames implements Frames {
  readonly hasIndex = false;
  readonly #pieces: Pieces;
  readonly #locate: Locate;
  readonly #rate: number;
  readonly #offsets: number[] = [];
  readonly #sizes: number[] = [];
  #end: number;

  constructor(pieces: Pieces, start: number, rate: number, locate: Locate) {
    this.#pieces = pieces;
    this.#end = start;
    this.#rate = rate;
    this.#locate = locate;
  }

  get count(): number {
    return this.#offsets.length;
  }

  get share(): number | undefined {
    const { size } = this.#pieces.source;
    return size && this.#end / size;
  }

  async findNext(): Promise<boolean> {
    if ((this.#sizes.at(-1) ?? 0) < smallFrameBytes) await this.#pieces.read(this.#end, 1);
    const frame = await this.#locate(this.#end, this.count);
    if (!frame) return false;
    const { offset, size } = frame;
    if (size < minFrameBytes)
      throw new Error(`frame ${this.count + 1} claims ${size} bytes, too few for a header`);
    checkFrameSize(this.count, size);
    if (!(await this.#pieces.source.reaches(offset + size))) throw new CutOff(this.count);
    this.#offsets.push(offset);
    this.#sizes.push(size);
    this.#end = offset + size;
    return true;
  }

  timeOf(index: number): number {
    return index / this.#rate;
  }

  read(index: number): Promise<Uint8Array> {
    return this.#pieces.read(this.#offsets[index] ?? 0, this.#sizes[index] ?? 0);
  }
}
