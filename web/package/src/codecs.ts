import type { Context } from './context.ts';
import { uint } from './fields.ts';
import { Resource } from './native.ts';
import { Picture } from './picture.ts';
import * as structs from './structs.ts';
import type { Bytes, EncoderOptions, FrameInfo, FrameOptions, Stream } from './types.ts';

export class Decoder extends Resource {
  /** @internal */
  constructor(context: Context, stream: Stream) {
    const { c } = context.native;
    super(context.native, context.create(c._kiln_decoder_create, stream), c._kiln_decoder_destroy);
  }

  /** Reads only the frame's header. */
  describe(frame: Bytes): FrameInfo {
    const { native, pointer } = this;
    return native.structResult(structs.decoderInfo, (to) =>
      native.c._kiln_decoder_describe(pointer, ...native.stage(frame, 'frame'), to),
    );
  }

  /**
   * Decodes one frame into a picture of any format and of the stream's size. ProRes also takes half
   * or a quarter of that size, rounded up, and is then faster. After the error `damaged` the picture
   * is whole, and can be shown.
   */
  decode(frame: Bytes, picture: Picture): void {
    const { native, pointer } = this;
    Picture.write(native, picture, (to) =>
      native.c._kiln_decode(pointer, ...native.stage(frame, 'frame'), to),
    );
  }
}

export class Encoder extends Resource {
  /** The lowest budget that works. */
  readonly minFrameSize: number;
  /** A ProRes profile's nominal size, or for PyroWave 400 kB at 1080p and in step with the area. */
  readonly defaultBudget: number;
  readonly #maxFrameSize: number;
  readonly #maxAlphaSize: number;

  /** @internal */
  constructor(context: Context, stream: Stream, options: EncoderOptions) {
    const { native } = context;
    const { c } = native;
    const settings = native.struct(structs.encoderOptions, options, 'options');
    super(
      native,
      context.create(c._kiln_encoder_create, stream, settings),
      c._kiln_encoder_destroy,
    );
    const info = native.structResult(structs.encoderInfo, (to) =>
      c._kiln_encoder_describe(this.pointer, to),
    );
    this.minFrameSize = info.minFrameSize;
    this.defaultBudget = info.usualBudget;
    this.#maxFrameSize = info.maxFrameSize;
    this.#maxAlphaSize = info.maxAlphaSize;
  }

  /** Takes a picture of any format and of the stream's size. The frame is the caller's to keep. */
  encode(
    picture: Picture,
    { budget = this.defaultBudget, sequence }: FrameOptions = {},
  ): Uint8Array<ArrayBuffer> {
    const { native, pointer } = this;
    // To the C API 0 means the default, but here it is a budget like any other, and too low.
    const options = {
      budget: budget === 0 ? 1 : budget,
      hasSequence: sequence !== undefined,
      sequence,
    };
    const settings = native.struct(structs.frameOptions, options);
    const capacity = Math.min(budget + this.#maxAlphaSize, this.#maxFrameSize);
    const buffer = native.scratch(capacity);
    const size = native.result(uint, (to) =>
      native.c._kiln_encode(
        pointer,
        Picture.argument(native, picture),
        settings,
        buffer,
        capacity,
        to,
      ),
    );
    return native.bytes(buffer, size).slice();
  }
}
