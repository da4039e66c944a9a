import { refuse } from './errors.ts';
import { uint } from './fields.ts';
import { type Native, Resource } from './native.ts';
import * as structs from './structs.ts';
import type { Color, FieldOrder, PictureShape, PixelFormat } from './types.ts';

export interface Plane {
  readonly data: Uint8Array;
  /** Bytes from one row to the next. */
  readonly stride: number;
}

/**
 * Samples in the library's own memory, which codecs reach without a copy. The views are of a
 * SharedArrayBuffer and last until `close`; `slice()` gives a copy for APIs that refuse those.
 */
export class Picture extends Resource {
  readonly format: PixelFormat;
  readonly width: number;
  readonly height: number;
  /** Encoders read this and `fieldOrder`, and decoders set them. */
  color: Color;
  fieldOrder: FieldOrder;
  readonly #size: number;
  readonly #planes: structs.PictureStruct['planes'];

  /** @internal */
  constructor(native: Native, shape: PictureShape) {
    const { c } = native;
    const { format, width, height, color = {}, fieldOrder = 'progressive' } = shape;
    const struct = native.struct(structs.picture, { format, width, height, color, fieldOrder });
    const size = native.result(uint, (to) => c._kiln_picture_measure(struct, to));
    super(native, native.allocate(size), c._free);
    native.check(c._kiln_picture_attach(struct, this.pointer, size));
    this.format = format;
    this.width = width;
    this.height = height;
    this.color = { ...color };
    this.fieldOrder = fieldOrder;
    this.#size = size;
    this.data.fill(0);
    this.#planes = native.readStruct(structs.picture, struct).planes;
  }

  /** All planes, back to back and with no padding. */
  get data(): Uint8Array {
    return this.native.bytes(this.pointer, this.#size);
  }

  get planes(): Plane[] {
    const { data, pointer } = this;
    return Object.values(this.#planes ?? {}).map((plane) => ({
      data: data.subarray(plane.data - pointer).subarray(0, plane.size),
      stride: plane.stride,
    }));
  }

  /** @internal */
  static argument(native: Native, picture: Picture): number {
    if (!(picture instanceof Picture) || picture.native !== native) {
      refuse('the picture was not made by createPicture of this library');
    }
    picture.checkOpen();
    const { format, width, height, color, fieldOrder } = picture;
    const planes = picture.#planes;
    return native.struct(structs.picture, { format, width, height, color, fieldOrder, planes });
  }

  /** @internal Makes a call that writes the picture, and takes on the labels that it sets. */
  static write(native: Native, picture: Picture, call: (argument: number) => number): void {
    const argument = Picture.argument(native, picture);
    const status = call(argument);
    const written = native.readStruct(structs.picture, argument);
    picture.color = written.color ?? {};
    picture.fieldOrder = written.fieldOrder ?? 'progressive';
    native.check(status);
  }
}
