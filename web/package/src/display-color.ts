// Wide-gamut and HDR pictures look wrong on an sRGB canvas, so the browser converts them as it would
// a video.

import type { Color } from './types.ts';

export type Surface = CanvasRenderingContext2D | OffscreenCanvasRenderingContext2D;

// By H.273 code. Other primaries and curves are close enough to sRGB's to pass for them.
const primariesNames: Partial<Record<number, string>> = {
  9: 'bt2020',
  11: 'smpte432',
  12: 'smpte432',
};
const transferNames: Partial<Record<number, string>> = { 8: 'linear', 16: 'pq', 18: 'hlg' };

/** Undefined for a colour whose codes are shown as they are. */
export function colorSpaceOf(color: Color): VideoColorSpaceInit | undefined {
  const primaries = primariesNames[color.primaries ?? 0];
  const transfer = transferNames[color.transfer ?? 0];
  if (!primaries && !transfer) return undefined;
  return {
    primaries: (primaries ?? 'bt709') as VideoColorPrimaries,
    transfer: (transfer ?? 'iec61966-2-1') as VideoTransferCharacteristics,
    matrix: 'rgb',
    fullRange: true,
  };
}

function videoFrameOf(image: ImageData, colorSpace: VideoColorSpaceInit): VideoFrame | undefined {
  const { data, width: codedWidth, height: codedHeight } = image;
  try {
    return new VideoFrame(data, {
      format: 'RGBA',
      codedWidth,
      codedHeight,
      colorSpace,
      timestamp: 0,
    });
  } catch {
    // The browser lacks WebCodecs, or this colour space.
    return undefined;
  }
}

export function drawImage(
  surface: Surface,
  image: ImageData,
  colorSpace: VideoColorSpaceInit | undefined,
): void {
  const frame = colorSpace && videoFrameOf(image, colorSpace);
  if (!frame) {
    surface.putImageData(image, 0, 0);
    return;
  }
  surface.globalCompositeOperation = 'copy';
  surface.drawImage(frame, 0, 0);
  frame.close();
}

/** Its steps are whole 8-bit codes. */
export const cubeSide = 86;

/** The same conversion as a table for a GPU, with red running fastest and then green. */
export function conversionCube(colorSpace: VideoColorSpaceInit): Uint8ClampedArray<ArrayBuffer> {
  const image = new ImageData(cubeSide ** 2 / 2, 2 * cubeSide);
  const step = 255 / (cubeSide - 1);
  for (let i = 0; i < cubeSide ** 3; i++) {
    for (let channel = 0, rest = i; channel < 3; channel++, rest = Math.floor(rest / cubeSide)) {
      image.data[4 * i + channel] = step * (rest % cubeSide);
    }
    image.data[4 * i + 3] = 255;
  }
  const surface = new OffscreenCanvas(image.width, image.height).getContext('2d') as Surface;
  drawImage(surface, image, colorSpace);
  return surface.getImageData(0, 0, image.width, image.height).data;
}
