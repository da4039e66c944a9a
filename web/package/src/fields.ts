// Describes C structs, whose members all take whole 32-bit words in WebAssembly.

import { refuse } from './errors.ts';

export interface Field<T> {
  readonly words: number;
  read(memory: Uint32Array, at: number): T;
  /** The words are zero beforehand, which is every member's default. */
  write(memory: Uint32Array, at: number, value: NonNullable<T>, name: string): void;
}

export type Fields<T> = { [Name in keyof Required<T>]: Field<T[Name]> };

export function checkedUint(value: number, name: string): number {
  if (Number.isInteger(value) && value >= 0 && value <= 0xffffffff) return value;
  const shown = typeof value === 'number' ? value : JSON.stringify(value);
  return refuse(`${name} is ${shown}, not a whole number from 0 to 2^32 - 1`);
}

function word<T>(
  decode: (code: number) => T,
  encode: (value: NonNullable<T>, name: string) => number,
): Field<T> {
  return {
    words: 1,
    read: (memory, at) => decode(memory[at] ?? 0),
    write(memory, at, value, name) {
      memory[at] = encode(value, name);
    },
  };
}

export const uint: Field<number> = word((code) => code, checkedUint);
export const flag: Field<boolean> = word(Boolean, Number);

/** An array of characters that ends with a zero, and is only ever read. */
export function text(bytes: number): Field<string> {
  return {
    words: bytes / 4,
    read(memory, at) {
      const letters = new Uint8Array(memory.buffer, 4 * at, bytes);
      return String.fromCharCode(...letters.subarray(0, letters.indexOf(0)));
    },
    write: () => undefined,
  };
}

/** The table may be filled later. */
export function codes<const T extends string>(table: ReadonlyMap<T, number>): Field<T> {
  function nameOf(wanted: number): T | undefined {
    for (const [name, code] of table) if (code === wanted) return name;
    return undefined;
  }
  return word(
    (code) => nameOf(code) as T,
    (value, name) =>
      table.get(value) ??
      refuse(`${name} is "${value}", not one of ${[...table.keys()].join(' ')}`),
  );
}

export function enumeration<const T extends string>(first: number, ...names: T[]): Field<T> {
  return codes(new Map(names.map((name, index) => [name, first + index])));
}

/** A member that the package has no use for. */
export const unused: Field<undefined> = { words: 1, read: () => undefined, write: () => undefined };

/** Reads as undefined if its first word is zero. */
export function optional<T>(field: Field<T>): Field<T | undefined> {
  return { ...field, read: (memory, at) => (memory[at] ? field.read(memory, at) : undefined) };
}

export function record<T extends object>(fields: Fields<T>): Field<T> {
  let words = 0;
  const members = Object.entries<Field<unknown>>(fields).map(([name, field]) => {
    const offset = words;
    words += field.words;
    return { name, field, offset };
  });
  return {
    words,
    read(memory, at) {
      const value: Record<string, unknown> = {};
      for (const { name, field, offset } of members) {
        const member = field.read(memory, at + offset);
        if (member !== undefined) value[name] = member;
      }
      return value as T;
    },
    write(memory, at, value, ownName) {
      if (typeof value !== 'object') refuse(`${ownName} is a ${typeof value}, not an object`);
      for (const { name, field, offset } of members) {
        const member = (value as Record<string, unknown>)[name];
        if (member !== undefined && member !== null) field.write(memory, at + offset, member, name);
      }
    },
  };
}
