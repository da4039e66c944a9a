import type { Context } from '../context.ts';
import { FramekilnError } from '../errors.ts';
import { type Canvas, claimCanvas, type Renderer } from '../renderer.ts';
import type { Bytes, Stream } from '../types.ts';
import { bufferUsage, type Gpu } from './gpu.ts';
import { type Plan, Planner, stepBytes } from './planner.ts';
import { Presenter } from './presenter.ts';

// The bindings of src/pyrowave/gpu/shaders.
const binding = { picture: 0, index: 1, lowBands: 2, frame: 3, damage: 4, arguments: 5 };

export class WebGpuRenderer implements Renderer {
  readonly backend = 'webgpu';
  readonly lost: Promise<FramekilnError>;
  #tellLoss!: (loss: FramekilnError) => void;
  readonly #gpu: Gpu;
  readonly #planner: Planner;
  readonly #buffers = new Map<number, GPUBuffer>();
  /** By step. A stream's steps are the same in every frame. */
  #bindGroups: GPUBindGroup[] = [];
  #output: { surface: GPUCanvasContext; presenter: Presenter } | undefined;

  private constructor(gpu: Gpu, planner: Planner) {
    this.#gpu = gpu;
    this.#planner = planner;
    this.lost = new Promise((resolve) => (this.#tellLoss = resolve));
    gpu.watchers.add(this.#tellLoss);
  }

  /** Leaves the canvas unclaimed if the GPU cannot hold the stream. */
  static async create(
    context: Context,
    gpu: Gpu,
    canvas: Canvas,
    stream: Stream,
  ): Promise<WebGpuRenderer> {
    const renderer = new WebGpuRenderer(gpu, new Planner(context, stream));
    try {
      const { device } = gpu;
      const limit = device.limits.maxTextureDimension2D;
      if (Math.max(stream.width, stream.height) > limit) {
        throw new FramekilnError('over-limit', `this GPU draws at most ${limit} pixels a side`);
      }
      const picture = await gpu.run(() => renderer.#allocate());
      const surface = claimCanvas(canvas, 'webgpu', stream) as GPUCanvasContext;
      surface.configure({ device, format: navigator.gpu.getPreferredCanvasFormat() });
      renderer.#output = { surface, presenter: new Presenter(device, picture, stream.width) };
      return renderer;
    } catch (error) {
      renderer.close();
      throw error;
    }
  }

  async draw(frame: Bytes): Promise<void> {
    const plan = this.#planner.plan(frame);
    await this.#gpu.run(() => {
      this.#submit(plan);
    });
    if (plan.damage) throw plan.damage;
  }

  close(): void {
    this.#gpu.watchers.delete(this.#tellLoss);
    this.#planner.close();
    this.#output?.presenter.close();
    for (const buffer of this.#buffers.values()) buffer.destroy();
  }

  #allocate(): GPUBuffer {
    const { pictureSize, indexSize, lowBandsSize } = this.#planner.sizes;
    this.#reserve(binding.index, indexSize);
    this.#reserve(binding.lowBands, lowBandsSize);
    this.#reserve(binding.damage, 4);
    return this.#reserve(binding.picture, pictureSize);
  }

  #reserve(slot: number, size: number, spare = 0): GPUBuffer {
    const old = this.#buffers.get(slot);
    if (old && old.size >= size) return old;
    const { device } = this.#gpu;
    const limit = device.limits.maxStorageBufferBindingSize;
    if (size > limit) {
      throw new FramekilnError(
        'over-limit',
        `a buffer of ${size} bytes is over this GPU's limit of ${limit}`,
      );
    }
    old?.destroy();
    const usage = bufferUsage.storage | bufferUsage.copyDestination;
    const buffer = device.createBuffer({ size: Math.min(size + spare, limit), usage });
    this.#buffers.set(slot, buffer);
    this.#bindGroups = [];
    return buffer;
  }

  #submit({ upload, steps, dispatches, color }: Plan): void {
    const { device } = this.#gpu;
    this.#gpu.write(this.#reserve(binding.frame, upload.length, upload.length), upload);
    this.#gpu.write(this.#reserve(binding.arguments, steps.length), steps);
    const commands = device.createCommandEncoder();
    const pass = commands.beginComputePass();
    dispatches.forEach(({ variant, x, y, z }, step) => {
      pass.setPipeline(this.#gpu.kernel(variant).pipeline);
      pass.setBindGroup(0, (this.#bindGroups[step] ??= this.#bind(variant, step)));
      pass.dispatchWorkgroups(x, y, z);
    });
    pass.end();
    this.#output?.presenter.record(commands, this.#output.surface.getCurrentTexture(), color);
    device.queue.submit([commands.finish()]);
  }

  #bind(variant: number, step: number): GPUBindGroup {
    const { pipeline, bindings } = this.#gpu.kernel(variant);
    const entries = [...this.#buffers]
      .filter(([slot]) => bindings.includes(slot))
      .map(([slot, buffer]) => ({
        binding: slot,
        resource:
          slot === binding.arguments
            ? { buffer, offset: step * stepBytes, size: stepBytes }
            : { buffer },
      }));
    return this.#gpu.device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries });
  }
}
