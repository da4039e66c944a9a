import { uint } from './fields.ts';
import type { Native } from './native.ts';
import * as structs from './structs.ts';
import type { Stream } from './types.ts';

type Create = (context: number, stream: number, ...rest: number[]) => number;

/** A kiln_context, and the module that it lives in. */
export class Context {
  readonly native: Native;
  readonly pointer: number;

  constructor(native: Native, options: { threads: number; maxSide?: number; maxPixels?: number }) {
    this.native = native;
    this.pointer = native.result(uint, (to) =>
      native.c._kiln_context_create(native.struct(structs.contextOptions, options), to),
    );
  }

  streamArgument(stream: Stream): number {
    return this.native.struct(structs.stream, stream, 'stream');
  }

  /** Calls one of the functions that make an object for a stream. */
  create(create: Create, stream: Stream, ...settings: number[]): number {
    return this.native.result(uint, (to) =>
      create(this.pointer, this.streamArgument(stream), ...settings, to),
    );
  }
}
