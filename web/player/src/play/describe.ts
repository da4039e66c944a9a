import type { Color, Profile, Stream } from 'framekiln';
import { assumedRate, rateOf } from '../files/clip.ts';

const profileNames: Record<Profile, string> = {
  proxy: '422 Proxy',
  lt: '422 LT',
  standard: '422',
  hq: '422 HQ',
  '4444': '4444',
  '4444xq': '4444 XQ',
};
type Names = Partial<Record<number, string>>;
const standards: Names = {
  1: 'BT.709',
  5: 'BT.601',
  6: 'BT.601',
  9: 'BT.2020',
  11: 'P3',
  12: 'P3',
};
const curves: Names = { 8: 'linear light', 16: 'PQ, shown as SDR', 18: 'HLG, shown as SDR' };

const list = (...parts: (string | false | undefined)[]): string => parts.filter(Boolean).join(', ');

export function describeCodec({
  codec,
  profile,
  chroma = '420',
  bitDepth,
  alphaDepth,
  isOpaque,
}: Stream): string {
  return list(
    codec === 'pyrowave' ? 'PyroWave' : `ProRes ${profile ? profileNames[profile] : ''}`.trim(),
    chroma.split('').join(':'),
    bitDepth !== undefined && `${bitDepth}-bit`,
    alphaDepth !== undefined && !isOpaque && 'alpha',
  );
}

export function describePicture(stream: Stream): string {
  return list(
    `${stream.width} × ${stream.height}`,
    stream.rate ? `${Number(rateOf(stream).toFixed(3))} fps` : `${assumedRate} fps assumed`,
    stream.fieldOrder?.endsWith('first') && 'interlaced',
  );
}

export function describeColor(color: Color = {}): string {
  const standard = standards[color.primaries ?? 0] ?? standards[color.matrix ?? 0];
  return list(
    standard ?? 'Not stated',
    curves[color.transfer ?? 0],
    color.range === 'full' && 'full range',
  );
}

export function describeSize(bytes: number, stream: Stream): string {
  const megabits = (8 * bytes * rateOf(stream)) / 1e6;
  return `${(bytes / 1000).toFixed(bytes < 10_000 ? 1 : 0)} kB, ${megabits.toFixed(1)} Mbit/s`;
}

export function describeTime(seconds: number): string {
  const hundredths = Math.max(0, Math.round(100 * seconds));
  return `${Math.floor(hundredths / 6000)}:${((hundredths % 6000) / 100).toFixed(2).padStart(5, '0')}`;
}
