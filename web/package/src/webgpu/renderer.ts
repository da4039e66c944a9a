import type { Context } from '../context.ts';
import { FramekilnError } from '../errors.ts';
import { type Canvas, claimCanvas, type Renderer } from '../renderer.ts';
import type { Bytes, Stream } from '../types.ts';
import { bufferUsage, type Gpu, mapMode } from './gpu.ts';
import { type Dispatch, type Plan, type PlannedBuffer, Planner } from './planner.ts';
import { Presenter } from './presenter.ts';

export class WebGpuRenderer implements Renderer {
  readonly backend = 'webgpu';
  readonly lost: Promise<FramekilnError>;
  #tellLoss!: (loss: FramekilnError) => void;
  readonly #gpu: Gpu;
  readonly #planner: Planner;
  readonly #buffers = new Map<number, GPUBuffer>();
  /** By kernel and step, for the buffers as they are now. */
  readonly #bindGroups = new Map<string, GPUBindGroup>();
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
      await gpu.prepare(stream.codec);
      const { buffers } = renderer.#planner.prepare();
      await gpu.run(() => buffers.map((buffer) => renderer.#reserve(buffer)));
      const surface = claimCanvas(canvas, 'webgpu', stream) as GPUCanvasContext;
      surface.configure({
        device,
        format: navigator.gpu.getPreferredCanvasFormat(),
        alphaMode: stream.codec === 'prores' ? 'premultiplied' : 'opaque',
      });
      renderer.#output = { surface, presenter: new Presenter(device, stream.width) };
      return renderer;
    } catch (error) {
      renderer.close();
      throw error;
    }
  }

  async draw(frame: Bytes): Promise<void> {
    const plan = this.#planner.plan(frame);
    const report = plan.damageBinding === 0 ? undefined : this.#createReport();
    try {
      await this.#gpu.run(() => {
        this.#submit(plan, report);
      });
      if (plan.damage) throw plan.damage;
      if (report && (await this.#readReport(report)))
        throw new FramekilnError('damaged', 'a slice is spoiled: its data is not valid');
    } finally {
      report?.destroy();
    }
  }

  close(): void {
    this.#gpu.watchers.delete(this.#tellLoss);
    this.#planner.close();
    this.#output?.presenter.close();
    for (const buffer of this.#buffers.values()) buffer.destroy();
  }

  /** For the one word that is ever read back: whether the kernels found damage. */
  #createReport(): GPUBuffer {
    const usage = bufferUsage.mapRead | bufferUsage.copyDestination;
    return this.#gpu.device.createBuffer({ size: 4, usage });
  }

  async #readReport(report: GPUBuffer): Promise<boolean> {
    await report.mapAsync(mapMode.read).catch((cause: unknown) => {
      throw new FramekilnError('device-lost', `the GPU was lost: ${String(cause)}`, { cause });
    });
    return new Uint32Array(report.getMappedRange())[0] !== 0;
  }

  #reserve({ binding, size, contents }: PlannedBuffer): GPUBuffer {
    const old = this.#buffers.get(binding);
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
    const usage = bufferUsage.storage | bufferUsage.copySource | bufferUsage.copyDestination;
    // What a frame brings changes in size from one to the next.
    const buffer = device.createBuffer({ size: Math.min(size + contents.length, limit), usage });
    this.#buffers.set(binding, buffer);
    this.#bindGroups.clear();
    return buffer;
  }

  #submit(plan: Plan, report: GPUBuffer | undefined): void {
    const { device } = this.#gpu;
    for (const planned of plan.buffers) {
      const buffer = this.#reserve(planned);
      if (planned.contents.length > 0) this.#gpu.write(buffer, planned.contents);
    }
    const commands = device.createCommandEncoder();
    const pass = commands.beginComputePass();
    for (const dispatch of plan.dispatches) {
      pass.setPipeline(this.#gpu.kernel(dispatch.shader, dispatch.variant).pipeline);
      pass.setBindGroup(0, this.#bind(dispatch, plan.argumentsBinding));
      pass.dispatchWorkgroups(...dispatch.workgroups);
    }
    pass.end();
    if (report)
      commands.copyBufferToBuffer(
        this.#buffers.get(plan.damageBinding) as GPUBuffer,
        0,
        report,
        0,
        report.size,
      );
    const picture = this.#buffers.get(plan.pictureBinding) as GPUBuffer;
    const output = this.#output;
    output?.presenter.record(commands, picture, output.surface.getCurrentTexture(), plan.color);
    device.queue.submit([commands.finish()]);
  }

  #bind({ shader, variant, range }: Dispatch, argumentsBinding: number): GPUBindGroup {
    const key = `${shader} ${variant} ${range.offset}`;
    const known = this.#bindGroups.get(key);
    if (known) return known;
    const { pipeline, bindings } = this.#gpu.kernel(shader, variant);
    const entries = [...this.#buffers]
      .filter(([binding]) => bindings.includes(binding))
      .map(([binding, buffer]) => ({
        binding,
        resource: binding === argumentsBinding ? { buffer, ...range } : { buffer },
      }));
    const layout = pipeline.getBindGroupLayout(0);
    const group = this.#gpu.device.createBindGroup({ layout, entries });
    this.#bindGroups.set(key, group);
    return group;
  }
}
