/** The bytes of a file, wherever it is. */
export interface Source {
  readonly name: string;
  /** Undefined while a download of unknown length goes on. */
  readonly size: number | undefined;
  /** Whether each read is a request to a server. */
  readonly isRemote: boolean;
  /** Gives fewer bytes only at the end of the file. */
  read(offset: number, length: number): Promise<Uint8Array>;
  /** Whether the file has at least this many bytes. */
  reaches(end: number): Promise<boolean>;
}

export async function readBlob(blob: Blob, offset: number, length: number): Promise<Uint8Array> {
  return new Uint8Array(await blob.slice(offset, offset + length).arrayBuffer());
}

export function fileSource(file: File): Source {
  return {
    name: file.name,
    size: file.size,
    isRemote: false,
    read: (offset, length) => readBlob(file, offset, length),
    reaches: (end) => Promise.resolve(end <= file.size),
  };
}
