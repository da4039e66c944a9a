import { FramekilnError } from '../errors.ts';
import type { Codec } from '../types.ts';

export interface Kernel {
  pipeline: GPUComputePipeline;
  bindings: readonly number[];
}

const errorFilters = ['validation', 'out-of-memory', 'internal'] as const;

/** A device with its kernels, which all renderers share. */
export class Gpu {
  readonly device: GPUDevice;
  /** Each is called if the device is lost. A promise could not let go of them. */
  readonly watchers = new Set<(loss: FramekilnError) => void>();
  readonly #kernels = new Map<string, Kernel>();
  readonly #compilations = new Map<string, Promise<void>>();
  #loss: FramekilnError | undefined;

  private constructor(device: GPUDevice) {
    this.device = device;
    void device.lost.then(({ message }) => {
      this.#loss = new FramekilnError('device-lost', `the GPU was lost: ${message}`);
      for (const watcher of this.watchers) watcher(this.#loss);
    });
  }

  static async open(): Promise<Gpu> {
    const host = globalThis as { navigator?: { gpu?: GPU } };
    const adapter = await host.navigator?.gpu?.requestAdapter({
      powerPreference: 'high-performance',
    });
    if (!adapter) throw new FramekilnError('no-gpu', 'WebGPU is not available');
    const { maxBufferSize, maxStorageBufferBindingSize, maxTextureDimension2D } = adapter.limits;
    const requiredLimits = { maxBufferSize, maxStorageBufferBindingSize, maxTextureDimension2D };
    try {
      return new Gpu(await adapter.requestDevice({ requiredLimits }));
    } catch (cause) {
      throw new FramekilnError('no-gpu', `WebGPU did not start: ${String(cause)}`, { cause });
    }
  }

  get isLost(): boolean {
    return this.#loss !== undefined;
  }

  /** Compiles a codec's kernels and those that all codecs share, the first time. */
  async prepare(codec: Codec): Promise<void> {
    const compilations = [codec, 'gpu'].map((folder) => {
      const compilation = this.#compilations.get(folder) ?? this.#compile(folder);
      this.#compilations.set(folder, compilation);
      return compilation;
    });
    await Promise.all(compilations).catch((cause: unknown) => {
      throw new FramekilnError('no-gpu', `WebGPU did not start: ${String(cause)}`, { cause });
    });
  }

  kernel(shader: string, variant: number): Kernel {
    const name = `${shader} ${variant}`;
    const kernel = this.#kernels.get(name);
    if (!kernel) throw new FramekilnError('unsupported', `the package lacks kernel ${name}`);
    return kernel;
  }

  write(buffer: GPUBuffer, bytes: Uint8Array): void {
    try {
      this.device.queue.writeBuffer(buffer, 0, bytes);
    } catch {
      // Some versions of Firefox refuse shared memory.
      this.device.queue.writeBuffer(buffer, 0, bytes.slice());
    }
  }

  /** Runs `work` at once, and settles when the GPU has done it. WebGPU itself reports no failure. */
  async run<T>(work: () => T): Promise<T> {
    const { device } = this;
    this.#checkAlive();
    for (const filter of errorFilters) device.pushErrorScope(filter);
    let result: T;
    let scopes: Promise<GPUError | null>[];
    try {
      result = work();
    } finally {
      scopes = errorFilters.map(() => device.popErrorScope().catch(() => null));
    }
    await device.queue.onSubmittedWorkDone().catch(() => device.lost);
    const error = (await Promise.all(scopes)).find(Boolean);
    this.#checkAlive();
    if (!error) return result;
    const code = error instanceof GPUOutOfMemoryError ? 'out-of-memory' : 'unsupported';
    throw new FramekilnError(code, `WebGPU failed: ${error.message.split('\n')[0] ?? ''}`);
  }

  #checkAlive(): void {
    if (this.#loss) throw this.#loss;
  }

  async #compile(folder: string): Promise<void> {
    const { kernels } = await import('../../generated/kernels.js');
    await Promise.all(
      kernels
        .filter(({ shader }) => shader.startsWith(`${folder}/`))
        .map(async ({ shader, variant, code, bindings }) => {
          const compute = { module: this.device.createShaderModule({ code }) };
          const pipeline = await this.device.createComputePipelineAsync({
            layout: 'auto',
            compute,
          });
          this.#kernels.set(`${shader} ${variant}`, { pipeline, bindings });
        }),
    );
  }
}

// TypeScript's DOM types lack WebGPU's flags.
export const bufferUsage = {
  mapRead: 0x01,
  copySource: 0x04,
  copyDestination: 0x08,
  storage: 0x80,
};
export const mapMode = { read: 0x01 };
export const textureUsage = { copyDestination: 0x02, sampled: 0x04 };
