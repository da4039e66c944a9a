import {
  type Framekiln,
  FramekilnError,
  type Renderer,
  type RendererOptions,
  type Stream,
} from 'framekiln';
import { LossyLink, type LinkSettings } from './lossy-link.ts';

const timesKept = 60;

/** Takes a stream's frames to a canvas, over a lossy link if there is one. */
export class Screen {
  readonly canvas: HTMLCanvasElement;
  readonly renderer: Renderer;
  link: LossyLink | undefined;
  /** Milliseconds for the latest frames, from their bytes to the canvas. */
  readonly times: number[] = [];
  frameBytes = 0;
  readonly #kiln: Framekiln;
  readonly #stream: Stream;

  private constructor(
    kiln: Framekiln,
    stream: Stream,
    canvas: HTMLCanvasElement,
    renderer: Renderer,
  ) {
    this.#kiln = kiln;
    this.#stream = stream;
    this.canvas = canvas;
    this.renderer = renderer;
  }

  // A canvas keeps its first kind of context, so each screen has its own.
  static async create(kiln: Framekiln, stream: Stream, options: RendererOptions): Promise<Screen> {
    const canvas = document.createElement('canvas');
    return new Screen(kiln, stream, canvas, await kiln.createRenderer(canvas, stream, options));
  }

  setLink(settings: LinkSettings | undefined): void {
    this.link?.close();
    this.link = undefined;
    if (settings && this.#stream.codec === 'pyrowave')
      this.link = new LossyLink(this.#kiln, this.#stream, settings);
  }

  /** Gives what is wrong with the frame, if anything. */
  async show(sent: Uint8Array): Promise<FramekilnError | undefined> {
    try {
      this.frameBytes = sent.length;
      const frame = this.link ? this.link.send(sent) : sent;
      if (!frame) return undefined;
      const start = performance.now();
      await this.renderer.draw(frame);
      this.times.push(performance.now() - start);
      if (this.times.length > timesKept) this.times.shift();
      return undefined;
    } catch (error) {
      if (error instanceof FramekilnError) return error;
      throw error;
    }
  }

  close(): void {
    this.setLink(undefined);
    this.renderer.close();
  }
}
