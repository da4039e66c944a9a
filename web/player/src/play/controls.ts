// Connects the transport's buttons and keys to whatever is playing.

import { element } from '../dom.ts';
import { rateOf } from '../files/clip.ts';
import type { Showing } from './showing.ts';

type Action = (showing: Showing) => void;

const toggle: Action = ({ playback }) => {
  playback.setPlaying(!playback.isPlaying);
};

const goTo =
  (indexOf: (showing: Showing) => number): Action =>
  (showing) => {
    showing.playback.setPlaying(false);
    showing.playback.seek(indexOf(showing));
  };
const step = (frames: number): Action => goTo(({ playback }) => playback.position + frames);
const jump =
  (seconds: number): Action =>
  ({ playback, clip }) => {
    playback.seek(
      playback.position +
        Math.sign(seconds) * Math.ceil(Math.abs(seconds) * rateOf(clip.info.stream)),
    );
  };

const toggleFullScreen = (): void => {
  if (!document.fullscreenEnabled) return;
  void (document.fullscreenElement
    ? document.exitFullscreen()
    : element('viewer', HTMLElement).requestFullscreen());
};

const keys: Partial<Record<string, Action>> = {
  ' ': toggle,
  k: toggle,
  ArrowLeft: step(-1),
  ArrowRight: step(1),
  ',': step(-1),
  '.': step(1),
  j: jump(-1),
  l: jump(1),
  Home: goTo(() => 0),
  End: goTo(() => Infinity),
  f: toggleFullScreen,
};

/** Whether the control in focus has its own use for a key. */
function isTaken({ key, target }: KeyboardEvent): boolean {
  if (!(target instanceof HTMLElement) || target.id === 'scrubber') return false;
  if (key === ' ') return target.matches('button, [type=checkbox]');
  return key.length > 1 && target.matches('[type=range]');
}

export function connectControls(current: () => Showing | undefined): void {
  const act = (action: Action) => (): void => {
    const showing = current();
    if (showing) action(showing);
  };
  const clicks = {
    play: toggle,
    stage: toggle,
    back: step(-1),
    forward: step(1),
    'full-screen': toggleFullScreen,
  };
  for (const [id, action] of Object.entries(clicks))
    element(id, HTMLElement).addEventListener('click', act(action));
  element('full-screen', HTMLElement).hidden = !document.fullscreenEnabled;

  const scrubber = element('scrubber', HTMLInputElement);
  scrubber.addEventListener('input', () => {
    const index = scrubber.valueAsNumber;
    act(goTo(() => index))();
  });
  // Dragging holds the picture still, and letting go plays on.
  scrubber.addEventListener(
    'pointerdown',
    act(({ playback }) => {
      if (!playback.isPlaying) return;
      playback.setPlaying(false);
      const drag = new AbortController();
      for (const type of ['pointerup', 'pointercancel']) {
        addEventListener(
          type,
          () => {
            drag.abort();
            playback.setPlaying(true);
          },
          { signal: drag.signal },
        );
      }
    }),
  );

  addEventListener('keydown', (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || isTaken(event)) return;
    const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
    const action = keys[key];
    if (key === 'o') element('file', HTMLInputElement).click();
    if (!action) return;
    event.preventDefault();
    act(action)();
  });
}
