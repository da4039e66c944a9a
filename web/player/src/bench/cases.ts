// What the benchmark times, for one picture size.

import type { Codec, Framekiln, Picture, PixelFormat, Stream } from 'framekiln';
import { Scene } from '../scene.ts';

export interface Size {
  name: string;
  width: number;
  height: number;
  /** PyroWave's bytes a frame. */
  budget: number;
}

export interface Job<Result = unknown> {
  run(): Result;
  /** The RGBA pixels that the last run amounts to. */
  outcome(): ArrayLike<number> | Promise<ArrayLike<number>>;
}

export const sizes: Size[] = [
  { name: '1080p', width: 1920, height: 1080, budget: 400_000 },
  { name: '1440p', width: 2560, height: 1440, budget: 700_000 },
  { name: '4K', width: 3840, height: 2160, budget: 1_200_000 },
];

const formats: Record<Codec, PixelFormat> = { pyrowave: 'yuv420p', prores: 'yuv422p10' };
/** Without grain the scene would be far easier than footage. */
const grainCodes = 6;
/** The mean error of a working codec is well below this, and that of a blank frame far above. */
const mostMeanError = 2 * grainCodes;

/** Holds the source picture, and closes whatever the jobs make. */
export class Workbench {
  readonly #kiln: Framekiln;
  readonly #size: Size;
  readonly #pixels: Uint8ClampedArray;
  #resources: { close(): void }[] = [];

  constructor(kiln: Framekiln, size: Size) {
    this.#kiln = kiln;
    this.#size = size;
    this.#pixels = new Scene(size.width, size.height).draw(0);
    for (let i = 0; i < this.#pixels.length; i += 4) {
      const grain = grainCodes * (2 * Math.random() - 1);
      for (let c = i; c < i + 3; c++) this.#pixels[c] = (this.#pixels[c] ?? 0) + grain;
    }
  }

  encoding(codec: Codec): Job<Uint8Array> {
    const rgba = this.#picture('rgba');
    rgba.data.set(this.#pixels);
    const source = this.#picture(formats[codec]);
    this.#kiln.convert(rgba, source);
    const encoder = this.#keep(this.#kiln.createEncoder(this.#stream(codec)));
    const budget = codec === 'pyrowave' ? this.#size.budget : undefined;
    let frame = new Uint8Array();
    return {
      run: () => (frame = encoder.encode(source, { budget })),
      outcome: () => {
        this.#keep(this.#kiln.createDecoder(this.#stream(codec))).decode(frame, rgba);
        return rgba.data;
      },
    };
  }

  decoding(codec: Codec): Job {
    const frame = this.encoding(codec).run();
    this.clear();
    const decoder = this.#keep(this.#kiln.createDecoder(this.#stream(codec)));
    const picture = this.#picture(formats[codec]);
    return {
      run: () => {
        decoder.decode(frame, picture);
      },
      outcome: () => {
        const rgba = this.#picture('rgba');
        this.#kiln.convert(picture, rgba);
        return rgba.data;
      },
    };
  }

  async drawingOnGpu(): Promise<Job> {
    const { width, height } = this.#size;
    const canvas = new OffscreenCanvas(width, height);
    const renderer = await this.#kiln.createRenderer(canvas, this.#stream('pyrowave'), {
      backend: 'webgpu',
    });
    this.#keep(renderer);
    const frame = this.encoding('pyrowave').run();
    return {
      run: () => renderer.draw(frame),
      outcome: async () => {
        // A WebGPU canvas can be copied only in the task that draws it.
        const drawn = renderer.draw(frame);
        const copy = new OffscreenCanvas(width, height).getContext('2d');
        copy?.drawImage(canvas, 0, 0);
        await drawn;
        return copy?.getImageData(0, 0, width, height).data ?? [];
      },
    };
  }

  async check(job: Job): Promise<void> {
    const outcome = await job.outcome();
    const error = this.#pixels.reduce(
      (sum, code, i) => sum + Math.abs(code - (outcome[i] ?? NaN)),
      0,
    );
    if (!(error / this.#pixels.length <= mostMeanError))
      throw new Error('the picture came out wrong');
  }

  clear(): void {
    for (const resource of this.#resources) resource.close();
    this.#resources = [];
  }

  #stream(codec: Codec): Stream {
    return {
      codec,
      width: this.#size.width,
      height: this.#size.height,
      bitDepth: codec === 'pyrowave' ? 8 : 10,
    };
  }

  #picture(format: PixelFormat): Picture {
    return this.#keep(
      this.#kiln.createPicture({ format, width: this.#size.width, height: this.#size.height }),
    );
  }

  #keep<T extends { close(): void }>(resource: T): T {
    this.#resources.push(resource);
    return resource;
  }
}

export const cases: {
  name: string;
  how: string;
  prepare(workbench: Workbench): Job | Promise<Job>;
}[] = [
  { name: 'PyroWave decode', how: 'WebGPU, to a canvas', prepare: (bench) => bench.drawingOnGpu() },
  { name: 'PyroWave decode', how: 'WebAssembly', prepare: (bench) => bench.decoding('pyrowave') },
  { name: 'PyroWave encode', how: 'WebAssembly', prepare: (bench) => bench.encoding('pyrowave') },
  { name: 'ProRes HQ decode', how: 'WebAssembly', prepare: (bench) => bench.decoding('prores') },
  { name: 'ProRes HQ encode', how: 'WebAssembly', prepare: (bench) => bench.encoding('prores') },
];
