// Calls into the C API: its memory, its structs and its statuses.

import type { Module } from '../generated/framekiln.js';
import { type ErrorCode, FramekilnError, refuse } from './errors.ts';
import type { Field } from './fields.ts';
import type { LoadedModule } from './module.ts';
import { formatInfo, learnPixelFormats } from './structs.ts';
import type { Bytes } from './types.ts';

/** Arguments live in a ring of slots, which is longer than any call's list. */
const slotCount = 8;
const slotWords = 32;

function viewOf(bytes: Bytes, name: string): Uint8Array {
  if (ArrayBuffer.isView(bytes))
    return new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  const isBuffer = typeof (bytes as Partial<ArrayBufferLike> | null)?.byteLength === 'number';
  return isBuffer
    ? new Uint8Array(bytes)
    : refuse(`${name} is not an ArrayBuffer or a view of one`);
}

/** @internal */
export class Native {
  #module: Module | undefined;
  readonly #memory: WebAssembly.Memory;
  readonly #slots: number;
  #nextSlot = 0;
  #words = new Uint32Array();
  #staging = { pointer: 0, size: 0 };

  constructor({ module, memory }: LoadedModule) {
    this.#module = module;
    this.#memory = memory;
    this.#slots = this.allocate(4 * slotWords * slotCount);
    learnPixelFormats((format) =>
      this.structResult(formatInfo, (to) => module._kiln_format_describe(format, to)),
    );
  }

  get c(): Module {
    return this.#module ?? refuse('the library is closed');
  }

  get isOpen(): boolean {
    return this.#module !== undefined;
  }

  close(): void {
    this.#module?.PThread.terminateAllThreads();
    this.#module = undefined;
  }

  /** The error that a status stands for, or undefined for success. */
  errorOf(status: number): FramekilnError | undefined {
    if (status === 0) return undefined;
    const { c } = this;
    const code = c.UTF8ToString(c._kiln_status_name(status)) as ErrorCode;
    return new FramekilnError(code, c.UTF8ToString(c._kiln_last_error()));
  }

  check(status: number): void {
    const error = this.errorOf(status);
    if (error) throw error;
  }

  allocate(size: number): number {
    const pointer = size < 2 ** 31 ? this.c._malloc(size) : 0;
    if (pointer === 0)
      throw new FramekilnError('out-of-memory', `no memory for ${size} more bytes`);
    return pointer;
  }

  bytes(pointer: number, size: number): Uint8Array {
    return new Uint8Array(this.#memory.buffer, pointer, size);
  }

  /** Space that lasts until the next call of this or of `stage`. */
  scratch(size: number): number {
    if (size > this.#staging.size) {
      this.c._free(this.#staging.pointer);
      this.#staging = { pointer: 0, size: 0 };
      const ample = size + Math.min(size >> 1, 1 << 24);
      this.#staging = { pointer: this.allocate(ample), size: ample };
    }
    return this.#staging.pointer;
  }

  /** Copies the caller's bytes to the scratch space. */
  stage(bytes: Bytes, name: string): [pointer: number, size: number] {
    const view = viewOf(bytes, name);
    // Engines copy to shared memory a byte at a time unless both sides are aligned alike.
    const pointer = this.scratch(view.length + 8) + (view.byteOffset % 8);
    this.bytes(pointer, view.length).set(view);
    return [pointer, view.length];
  }

  /** A pointer to a value, as an argument. */
  pointerTo<T>(field: Field<T>, value: T | undefined, name = 'the argument'): number {
    return this.#fillSlot(0, field, value, name);
  }

  /** The same for a struct that starts with its size. */
  struct<T>(field: Field<T>, value?: T, name = 'the argument'): number {
    const pointer = this.#fillSlot(1, field, value, name);
    this.#words[pointer / 4] = 4 * (1 + field.words);
    return pointer;
  }

  read<T>(field: Field<T>, pointer: number): T {
    return field.read(this.#wordsUpTo(pointer / 4 + field.words), pointer / 4);
  }

  /** Makes a call that writes through its last argument, and returns what it wrote. */
  result<T>(field: Field<T>, call: (pointer: number) => number): T {
    const pointer = this.pointerTo(field, undefined);
    this.check(call(pointer));
    return this.read(field, pointer);
  }

  /** The same for a struct that starts with its size. */
  structResult<T>(field: Field<T>, call: (pointer: number) => number): T {
    const pointer = this.struct(field);
    this.check(call(pointer));
    return this.readStruct(field, pointer);
  }

  readStruct<T>(field: Field<T>, pointer: number): T {
    return this.read(field, pointer + 4);
  }

  #wordsUpTo(end: number): Uint32Array {
    if (end > this.#words.length) this.#words = new Uint32Array(this.#memory.buffer);
    return this.#words;
  }

  #fillSlot<T>(offset: number, field: Field<T>, value: T | undefined, name: string): number {
    const at = this.#slots / 4 + slotWords * (this.#nextSlot++ % slotCount);
    const words = this.#wordsUpTo(at + slotWords).fill(0, at, at + slotWords);
    if (value !== undefined && value !== null) field.write(words, at + offset, value, name);
    return 4 * at;
  }
}

/** Owns memory of the library, which the garbage collector does not free: call `close`. */
export abstract class Resource {
  /** @internal */
  protected readonly native: Native;
  readonly #destroy: (pointer: number) => void;
  #pointer: number;

  /** @internal */
  constructor(native: Native, pointer: number, destroy: (pointer: number) => void) {
    this.native = native;
    this.#pointer = pointer;
    this.#destroy = destroy;
  }

  /** @internal */
  protected get pointer(): number {
    this.checkOpen();
    return this.#pointer;
  }

  /** @internal */
  protected checkOpen(): void {
    if (this.#pointer === 0) refuse('this object is closed');
  }

  /** May be called more than once. */
  close(): void {
    if (this.#pointer !== 0 && this.native.isOpen) this.#destroy(this.#pointer);
    this.#pointer = 0;
  }
}
