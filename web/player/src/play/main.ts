import { Framekiln, type RendererOptions } from 'framekiln';
import { element, messageOf, setText } from '../dom.ts';
import type { Clip } from '../files/clip.ts';
import { openClip } from '../files/open.ts';
import { fileSource } from '../files/source.ts';
import { nameOf, urlSource } from '../files/url-source.ts';
import { connectControls } from './controls.ts';
import { demoClip } from './demo.ts';
import { Screen } from './screen.ts';
import { Showing } from './showing.ts';
import { showCover, showNotice } from './view.ts';

type Opener = (kiln: Framekiln, signal: AbortSignal) => Clip | Promise<Clip>;

const input = (id: string): HTMLInputElement => element(id, HTMLInputElement);
const library = Framekiln.load();

let current: { showing: Showing; life: AbortController } | undefined;
let opening: AbortController | undefined;

function rendererOptions(): RendererOptions {
  return { backend: input('use-gpu').checked ? 'auto' : 'wasm' };
}

function applyBackend(): void {
  void current?.showing.setBackend(rendererOptions());
}

function applyLoop(): void {
  if (current) current.showing.playback.isLooping = input('loop').checked;
}

function applyLink(): void {
  const [loss, share] = [input('loss').valueAsNumber, input('share').valueAsNumber];
  setText('loss-value', `${loss.toFixed(1)}%`);
  setText('share-value', `${share}%`);
  const isOn = input('use-packets').checked;
  element('link-settings', HTMLFieldSetElement).disabled = !isOn;
  current?.showing.setLink(
    isOn
      ? { loss: loss / 100, minShare: share / 100, conceal: input('conceal').checked }
      : undefined,
  );
}

/** What is playing goes on until the new clip is known to be good. */
async function open(name: string, opener: Opener, isPlaying = true): Promise<void> {
  opening?.abort();
  const life = (opening = new AbortController());
  setText('status', `Opening ${name}…`);
  try {
    const kiln = await library;
    life.signal.throwIfAborted();
    const clip = await opener(kiln, life.signal);
    const options = rendererOptions();
    const screen = await Screen.create(kiln, clip.info.stream, options);
    if (life.signal.aborted) {
      screen.close();
      return;
    }
    current?.showing.close();
    current?.life.abort();
    showNotice('');
    current = { showing: new Showing(kiln, clip, screen), life };
    applyLoop();
    applyLink();
    current.showing.playback.setPlaying(isPlaying);
    // Starting a GPU takes long enough for the switch to be turned meanwhile.
    if (options.backend !== rendererOptions().backend) applyBackend();
  } catch (error) {
    if (life.signal.aborted) return;
    life.abort();
    showNotice(`${name}: ${messageOf(error)}.`);
    if (!current) showCover('Drop a .pwv1 or ProRes .mov file here');
  }
  opening = undefined;
  setText('status', '');
}

/** Space then plays or pauses, instead of pressing the last button again. */
function focusViewer(): void {
  element('viewer', HTMLElement).focus({ preventScroll: true });
}

function openFile(file: File | undefined): void {
  if (file) void open(file.name, (kiln, signal) => openClip(kiln, fileSource(file), signal));
}

function connectDropping(): void {
  addEventListener('dragover', (event) => {
    event.preventDefault();
    document.body.classList.add('dropping');
  });
  addEventListener('dragleave', (event) => {
    if (!event.relatedTarget) document.body.classList.remove('dropping');
  });
  addEventListener('drop', (event) => {
    event.preventDefault();
    document.body.classList.remove('dropping');
    openFile(event.dataTransfer?.files[0]);
  });
}

connectControls(() => current?.showing);
connectDropping();
element('open', HTMLElement).addEventListener('click', () => {
  input('file').click();
});
input('file').addEventListener('change', () => {
  openFile(input('file').files?.[0]);
  // Choosing the same file again is a change too.
  input('file').value = '';
  focusViewer();
});
element('dismiss', HTMLElement).addEventListener('click', () => {
  showNotice('');
  focusViewer();
});
input('loop').addEventListener('change', applyLoop);
input('use-gpu').addEventListener('change', applyBackend);
element('link', HTMLElement).addEventListener('input', applyLink);

const address = new URLSearchParams(location.search).get('src');
if (address) {
  void open(nameOf(address), async (kiln, signal) =>
    openClip(kiln, await urlSource(address, signal), signal),
  );
} else {
  void open('the demo', demoClip, !matchMedia('(prefers-reduced-motion: reduce)').matches);
}
