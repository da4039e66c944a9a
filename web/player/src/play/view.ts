// Writes the player's state into the page. Everything from a file goes in as text.

import { element, setText } from '../dom.ts';
import type { ClipInfo } from '../files/clip.ts';
import { quantile } from '../statistics.ts';
import {
  describeCodec,
  describeColor,
  describePicture,
  describeSize,
  describeTime,
} from './describe.ts';
import type { Showing } from './showing.ts';

/** An empty message hides the notice. */
export function showNotice(message: string): void {
  setText('notice-text', message);
  element('notice', HTMLElement).hidden = message === '';
}

/** Covers the picture while there is none to trust. */
export function showCover(text: string): void {
  setText('cover', text);
  element('cover', HTMLElement).hidden = text === '';
}

export function showClip(
  { name, title, stream, color, rotation = 0, isMirrored }: ClipInfo,
  canvas: HTMLCanvasElement,
): void {
  document.title = `${name} · Framekiln`;
  setText('name', name);
  setText('title', title ?? '');
  setText('codec', describeCodec(stream));
  setText('picture', describePicture(stream));
  setText('color', describeColor(color ?? stream.color));

  const { numerator = 1, denominator = 1 } = stream.aspect ?? {};
  const aspect = (stream.width * numerator) / (stream.height * denominator);
  const stage = element('stage', HTMLElement);
  stage.classList.toggle('turned', rotation % 180 !== 0);
  stage.style.setProperty('--aspect', String(aspect));
  canvas.style.transform = `scaleX(${isMirrored ? -1 : 1}) rotate(${rotation}deg)`;
  canvas.role = 'img';
  canvas.ariaLabel = name;
  stage.querySelector('canvas')?.remove();
  stage.prepend(canvas);

  const isPyroWave = stream.codec === 'pyrowave';
  element('link', HTMLFieldSetElement).disabled = !isPyroWave;
  element('link-unavailable', HTMLElement).hidden = isPyroWave;
  element('transport', HTMLFieldSetElement).disabled = false;
}

export function showPosition({ clip, playback }: Showing): void {
  const { length, frames } = clip;
  const about = clip.isComplete ? '' : 'about ';
  const frame = `${playback.index + 1} of ${about}${length}`;
  const scrubber = element('scrubber', HTMLInputElement);
  scrubber.max = String(length - 1);
  scrubber.valueAsNumber = Math.min(playback.position, length - 1);
  // A screen reader would speak every change.
  scrubber.ariaValueText = playback.isPlaying ? 'Playing' : `Frame ${frame}`;
  scrubber.style.setProperty('--filled', String(scrubber.valueAsNumber / Math.max(length - 1, 1)));
  const duration = (frames.timeOf(frames.count) * length) / frames.count;
  setText('time', `${describeTime(frames.timeOf(playback.index))} / ${describeTime(duration)}`);
  const isSearching = playback.position > frames.count;
  setText(
    'frame',
    isSearching ? `Finding frames: ${frames.count} of ${about}${length}` : `Frame ${frame}`,
  );

  const play = element('play', HTMLButtonElement);
  play.ariaLabel = playback.isPlaying ? 'Pause' : 'Play';
  play.classList.toggle('playing', playback.isPlaying);
  element('stage', HTMLElement).ariaBusy = String(playback.isSeeking);
}

export function showFigures({ clip, playback, screen }: Showing, threads: number): void {
  const onCpu = `WebAssembly, ${threads} ${threads === 1 ? 'thread' : 'threads'}`;
  setText('decoder', screen.renderer.backend === 'webgpu' ? 'WebGPU' : onCpu);
  setText(
    'decode-time',
    screen.times.length > 0 ? `${quantile(screen.times, 0.5).toFixed(1)} ms` : '–',
  );
  setText('size', describeSize(screen.frameBytes, clip.info.stream));
  setText('dropped', String(playback.dropped));
  for (const kind of ['whole', 'partial', 'skipped'] as const) {
    setText(kind, String(screen.link?.counts[kind] ?? '–'));
  }
}
