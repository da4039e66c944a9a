// Test files, made by FFmpeg and the native tool, and the native tool's decodes of them.

import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

export const webRoot = join(import.meta.dirname, '../..');
export const folder = mkdtempSync(join(tmpdir(), 'framekiln-'));
process.on('exit', () => {
  rmSync(folder, { recursive: true });
});

const run = (program: string, ...words: string[]) =>
  execFileSync(program, words, { cwd: folder, maxBuffer: 1 << 30, stdio: 'pipe' });

export const tool = (...words: string[]) =>
  run(join(webRoot, '../build/release/framekiln'), ...words, '--quiet');

function made(name: string, make: () => unknown) {
  const path = join(folder, name);
  if (!existsSync(path)) make();
  return path;
}

export interface Footage {
  size?: string;
  format?: string;
  frames?: number;
  rate?: number;
}

/** A moving test pattern with grain, and with a ramp for alpha. */
export function footage(
  name: string,
  { size = '322x182', format = 'yuv420p', frames = 3, rate = 25 }: Footage,
  ...output: string[]
) {
  const alpha = format.startsWith('yuva')
    ? ",format=rgba,geq=r='r(X,Y)':g='g(X,Y)':b='b(X,Y)':a='255*X/W'"
    : '';
  const graph = `testsrc2=r=${rate},noise=alls=12:allf=t,scale=${size}${alpha},format=${format}`;
  return made(name, () =>
    run(
      'ffmpeg',
      '-v',
      'error',
      '-f',
      'lavfi',
      '-i',
      graph,
      '-frames:v',
      String(frames),
      '-strict',
      '-1',
      ...output,
      name,
    ),
  );
}

/** By the native tool. */
export function encoded(name: string, source: Footage = {}, ...options: string[]) {
  return transcoded(footage(`${name}.nut`, source, '-c:v', 'rawvideo'), name, ...options);
}

export function transcoded(source: string, name: string, ...options: string[]) {
  return made(name, () => tool('encode', source, '-o', name, '--device', 'cpu', ...options));
}

export function changed(name: string, from: string, change: (bytes: Buffer) => Uint8Array) {
  return made(name, () => {
    writeFileSync(join(folder, name), change(readFileSync(from)));
  });
}

export function nativeDecode(path: string, format: string, frame = 0) {
  const options = [
    '--format',
    'raw',
    '--pixel-format',
    format,
    '--start',
    String(frame),
    '--frames',
    '1',
  ];
  return tool('decode', path, '-o', '-', '--device', 'cpu', ...options);
}

/** A stream of another encoder. These are not in the repository. */
export const vector = (name: string) => join(webRoot, '../../shared/vectors', name);
export const isPresent = (path: string) => Boolean(process.env.CI) || existsSync(path);

export function pwv1Frames(file: Buffer) {
  const frames = [];
  for (let at = 24; at < file.length; at += 4 + file.readUInt32LE(at)) {
    frames.push(file.subarray(at + 4).subarray(0, file.readUInt32LE(at)));
  }
  return frames;
}

export function largestDifference(a: ArrayLike<number>, b: ArrayLike<number>) {
  let largest = a.length === b.length ? 0 : Infinity;
  for (let i = 0; i < a.length; i++) largest = Math.max(largest, Math.abs(a[i] - b[i]));
  return largest;
}
