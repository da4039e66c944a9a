import { Decoder, Encoder } from './codecs.ts';
import { Context } from './context.ts';
import { refuse } from './errors.ts';
import { uint } from './fields.ts';
import { loadModule, type ModuleOptions } from './module.ts';
import { Native } from './native.ts';
import { Assembler, type AssemblerOptions, Packetiser } from './packets.ts';
import { Picture } from './picture.ts';
import { type Canvas, type Renderer, type RendererOptions, WasmRenderer } from './renderer.ts';
import * as structs from './structs.ts';
import type { Bytes, Codec, EncoderOptions, PictureShape, Stream } from './types.ts';
import { Gpu } from './webgpu/gpu.ts';
import { WebGpuRenderer } from './webgpu/renderer.ts';

export interface LoadOptions extends ModuleOptions {
  /** Larger streams are refused. Default: 16384. */
  maxSide?: number;
  /** Default: 8192 x 8192. */
  maxPixels?: number;
}

/** A PWV1 file is this header, then each frame behind its size as a little-endian 32-bit number. */
export const pwv1HeaderSize = 24;

/** The library, with its memory and its threads. Every failure is a {@link FramekilnError}. */
export class Framekiln {
  /** Threads that work on a frame, the calling one included. */
  readonly threads: number;
  readonly #native: Native;
  readonly #context: Context;
  #gpu: Promise<Gpu> | undefined;

  private constructor(native: Native, threads: number, { maxSide, maxPixels }: LoadOptions) {
    this.threads = threads;
    this.#native = native;
    this.#context = new Context(native, { threads, maxSide, maxPixels });
  }

  static async load(options: LoadOptions = {}): Promise<Framekiln> {
    const loaded = await loadModule(options);
    const native = new Native(loaded);
    try {
      return new Framekiln(native, loaded.threads, options);
    } catch (error) {
      native.close();
      throw error;
    }
  }

  /** Reads a frame's header. Safe on untrusted bytes, as everything that takes a frame is. */
  probe(codec: Codec, frame: Bytes): Stream {
    const native = this.#native;
    const id = native.read(uint, native.pointerTo(structs.codec, codec, 'codec'));
    return native.structResult(structs.stream, (to) =>
      native.c._kiln_probe(id, ...native.stage(frame, 'frame'), to),
    );
  }

  /** Parses a frame strictly, as the most demanding decoders do, and throws at the first broken rule. */
  verify(stream: Stream, frame: Bytes): void {
    const native = this.#native;
    const container = this.#context.streamArgument(stream);
    native.check(
      native.c._kiln_verify(
        this.#context.pointer,
        container,
        ...native.stage(frame, 'frame'),
        0,
        0,
      ),
    );
  }

  readPwv1Header(header: Bytes): Stream {
    const native = this.#native;
    return native.structResult(structs.stream, (to) =>
      native.c._kiln_pwv1_read_header(...native.stage(header, 'header'), to),
    );
  }

  /** The header holds a bit depth of 8, 10 or 16. */
  writePwv1Header(stream: Stream): Uint8Array<ArrayBuffer> {
    const native = this.#native;
    const header = native.scratch(pwv1HeaderSize);
    native.check(
      native.c._kiln_pwv1_write_header(
        this.#context.streamArgument(stream),
        header,
        pwv1HeaderSize,
      ),
    );
    return native.bytes(header, pwv1HeaderSize).slice();
  }

  /** Its samples start as zeros. */
  createPicture(shape: PictureShape): Picture {
    return new Picture(this.#native, shape);
  }

  /** Copies between pictures of one size. What the colour of `to` leaves unknown follows `from`. */
  convert(from: Picture, to: Picture): void {
    const native = this.#native;
    Picture.write(native, to, (target) =>
      native.c._kiln_picture_convert(this.#context.pointer, Picture.argument(native, from), target),
    );
  }

  createDecoder(stream: Stream): Decoder {
    return new Decoder(this.#context, stream);
  }

  createEncoder(stream: Stream, options: EncoderOptions = {}): Encoder {
    return new Encoder(this.#context, stream, options);
  }

  /** `packetSize` is in bytes, and at least 64. */
  createPacketiser(stream: Stream, packetSize: number): Packetiser {
    return new Packetiser(this.#context, stream, packetSize);
  }

  createAssembler(stream: Stream, options: AssemblerOptions = {}): Assembler {
    return new Assembler(this.#context, stream, options);
  }

  /** Frames are decoded on WebGPU where there is one, and otherwise in WebAssembly. */
  async createRenderer(
    canvas: Canvas,
    stream: Stream,
    { backend = 'auto' }: RendererOptions = {},
  ): Promise<Renderer> {
    if (!['auto', 'webgpu', 'wasm'].includes(backend))
      refuse(`backend is "${backend}", not auto, webgpu or wasm`);
    if (backend !== 'wasm') {
      try {
        return await WebGpuRenderer.create(this.#context, await this.#openGpu(), canvas, stream);
      } catch (error) {
        if (backend === 'webgpu') throw error;
      }
    }
    return new WasmRenderer(this.#context, canvas, stream);
  }

  /** Stops the workers and lets go of the GPU. Nothing that this library made works afterwards. */
  close(): void {
    this.#native.close();
    this.#gpu?.then(
      ({ device }) => {
        device.destroy();
      },
      () => undefined,
    );
  }

  #openGpu(): Promise<Gpu> {
    const open = async (): Promise<Gpu> =>
      this.#native.isOpen ? Gpu.open() : refuse('the library is closed');
    this.#gpu = this.#gpu?.then((gpu) => (gpu.isLost ? open() : gpu), open) ?? open();
    return this.#gpu;
  }
}
