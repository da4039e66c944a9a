import type { Color, Stream } from 'framekiln';

/** The frames of a file, which are found one after another. */
export interface Frames {
  /** Whether they are found without reading through the file. */
  readonly hasIndex: boolean;
  /** Found so far. */
  readonly count: number;
  /** How much of the file those are, from 0 to 1, if that is known. */
  readonly share: number | undefined;
  /** False at the end. Throws if the file is cut off or broken there. */
  findNext(): Promise<boolean>;
  /** In seconds, of any frame found, and of the end of the last. */
  timeOf(index: number): number;
  read(index: number): Promise<Uint8Array>;
}

export interface ClipInfo {
  name: string;
  stream: Stream;
  /** What the pictures are shown in, if the stream alone does not say. */
  color?: Color;
  title?: string;
  /** Degrees clockwise, after which the picture may be mirrored. */
  rotation?: number;
  isMirrored?: boolean;
  /** What the viewer should know about the file. */
  warning?: string;
}

export class CutOff extends Error {
  constructor(frame: number) {
    super(`the file is cut off in frame ${frame + 1}`);
  }
}

const maxFrameBytes = 512 << 20;

export function checkFrameSize(frame: number, size: number): void {
  if (size <= maxFrameBytes) return;
  throw new Error(
    `frame ${frame + 1} claims ${size} bytes, over the limit of ${maxFrameBytes >> 20} MiB`,
  );
}

/** For a stream that states none. */
export const assumedRate = 30;

export function rateOf({ rate }: Stream): number {
  return rate ? rate.numerator / rate.denominator : assumedRate;
}

/** Two days at 60 frames a second. */
const maxFrames = 10_000_000;

export class Clip {
  readonly info: ClipInfo;
  readonly frames: Frames;
  isComplete = false;
  /** Why the clip ends before its file does. */
  fault: unknown;
  #finding: Promise<void> | undefined;

  constructor(info: ClipInfo, frames: Frames) {
    this.info = info;
    this.frames = frames;
  }

  /** An estimate until the clip is complete. */
  get length(): number {
    const { count, share } = this.frames;
    return this.isComplete || !share ? count : Math.max(count, Math.round(count / share));
  }

  /** Looks for frames as far as `index`, for as long as it is wanted. */
  async has(index: number, isWanted: () => boolean = () => true): Promise<boolean> {
    while (index >= this.frames.count && !this.isComplete && isWanted()) {
      await (this.#finding ??= this.#findNext().finally(() => (this.#finding = undefined)));
    }
    return index < this.frames.count;
  }

  async #findNext(): Promise<void> {
    try {
      if (this.frames.count >= maxFrames)
        throw new Error(`the file is over the limit of ${maxFrames} frames`);
      this.isComplete = !(await this.frames.findNext());
      // Frames that are found without waiting would leave the page no turn.
      if (this.frames.count % 2048 === 0) await new Promise((resolve) => setTimeout(resolve));
    } catch (error) {
      this.fault = error;
      this.isComplete = true;
    }
  }
}
