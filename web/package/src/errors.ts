/**
 * After `corrupt` no picture came of the data. After `damaged` the whole picture was written, but
 * parts of it were filled in.
 */
export type ErrorCode =
  | 'invalid-argument'
  | 'corrupt'
  | 'damaged'
  | 'unsupported'
  | 'over-limit'
  | 'buffer-too-small'
  | 'out-of-memory'
  | 'no-gpu'
  | 'device-lost'
  | 'internal';

/** Every failure of the library. The message names the cause. */
export class FramekilnError extends Error {
  override readonly name = 'FramekilnError';
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

export function refuse(message: string): never {
  throw new FramekilnError('invalid-argument', message);
}
