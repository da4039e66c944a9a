import { Decoder } from './codecs.ts';
import type { Context } from './context.ts';
import { colorSpaceOf, drawImage, type Surface } from './display-color.ts';
import { FramekilnError, refuse } from './errors.ts';
import { Picture } from './picture.ts';
import type { Bytes, Stream } from './types.ts';

/** An HTMLCanvasElement or an OffscreenCanvas, whose types Node projects lack. */
export interface Canvas {
  width: number;
  height: number;
  getContext(kind: '2d'): unknown;
}

export type Backend = 'webgpu' | 'wasm';

export interface RendererOptions {
  /** Default: WebGPU if it can do the job. One that is asked for by name fails instead of falling back. */
  backend?: Backend | 'auto';
}

/** Decodes a stream's frames to a canvas, which it sets to the stream's size. */
export interface Renderer {
  readonly backend: Backend;
  /** Settles if the GPU is lost, which may blank the canvas. */
  readonly lost: Promise<FramekilnError>;
  /**
   * Takes the frame at once, and settles when it has been drawn. It rejects with `damaged` after
   * drawing a frame that had parts filled in. After `device-lost`, make a new renderer on a new canvas.
   */
  draw(frame: Bytes): Promise<void>;
  close(): void;
}

/** @internal */
export function claimCanvas(canvas: Canvas, kind: '2d' | 'webgpu', stream: Stream): unknown {
  const surface = (canvas as OffscreenCanvas).getContext(kind);
  if (!surface) refuse(`the canvas has a context other than ${kind} already; use a new one`);
  canvas.width = stream.width;
  canvas.height = stream.height;
  return surface;
}

/** @internal */
export class WasmRenderer implements Renderer {
  readonly backend = 'wasm';
  readonly lost = new Promise<never>(() => undefined);
  readonly #decoder: Decoder;
  readonly #picture: Picture | undefined;
  readonly #image: ImageData;
  readonly #surface: Surface;

  constructor(context: Context, canvas: Canvas, stream: Stream) {
    this.#decoder = new Decoder(context, stream);
    try {
      this.#picture = new Picture(context.native, {
        format: 'rgba',
        width: stream.width,
        height: stream.height,
      });
      this.#image = new ImageData(stream.width, stream.height);
      this.#surface = claimCanvas(canvas, '2d', stream) as Surface;
    } catch (error) {
      this.close();
      throw error;
    }
  }

  draw(frame: Bytes): Promise<void> {
    return new Promise((resolve) => {
      const picture = this.#picture as Picture;
      try {
        this.#decoder.decode(frame, picture);
      } catch (error) {
        if (error instanceof FramekilnError && error.code === 'damaged') this.#show(picture);
        throw error;
      }
      this.#show(picture);
      resolve();
    });
  }

  #show(picture: Picture): void {
    this.#image.data.set(picture.data);
    drawImage(this.#surface, this.#image, colorSpaceOf(picture.color));
  }

  close(): void {
    this.#decoder.close();
    this.#picture?.close();
  }
}
