import { Framekiln } from 'framekiln';
import { element, messageOf, setText } from '../dom.ts';
import { quantile } from '../statistics.ts';
import { cases, type Size, sizes, Workbench } from './cases.ts';
import { breathe, timeJob } from './timing.ts';

const button = element('run', HTMLButtonElement);
let running: AbortController | undefined;

function fill(cell: HTMLElement, state: string, headline: string, ...details: string[]): void {
  const line = (tag: string, text: string): HTMLElement =>
    Object.assign(document.createElement(tag), { textContent: text });
  cell.className = state;
  cell.replaceChildren(line('strong', headline), ...details.map((text) => line('small', text)));
}

const rows = cases.map((benchCase) => {
  const row = element('results', HTMLTableSectionElement).insertRow();
  const heading = row.appendChild(Object.assign(document.createElement('th'), { scope: 'row' }));
  fill(heading, '', benchCase.name, benchCase.how);
  return { benchCase, cells: new Map(sizes.map((size) => [size, row.insertCell()])) };
});

function clearCells(selector: string): void {
  for (const cell of document.querySelectorAll<HTMLElement>(selector)) fill(cell, 'empty', '–');
}

async function runSize(kiln: Framekiln, size: Size, signal: AbortSignal): Promise<void> {
  const workbench = new Workbench(kiln, size);
  for (const { benchCase, cells } of rows) {
    const cell = cells.get(size) as HTMLElement;
    fill(cell, 'busy', '…');
    setText('status', `Timing ${benchCase.name} at ${size.name}…`);
    await breathe();
    try {
      const job = await benchCase.prepare(workbench);
      const times = await timeJob(job, signal);
      await workbench.check(job);
      const at = (share: number): string => `${quantile(times, share).toFixed(2)} ms`;
      fill(cell, 'done', at(0.5), `p99 ${at(0.99)}`, `${times.length} frames`);
    } catch (error) {
      signal.throwIfAborted();
      fill(cell, 'failed', 'No figure', messageOf(error));
    } finally {
      workbench.clear();
    }
  }
}

async function run(signal: AbortSignal): Promise<string> {
  const kiln = await Framekiln.load();
  try {
    for (const size of sizes) await runSize(kiln, size, signal);
    return kiln.threads > 1
      ? `Done. WebAssembly ran on ${kiln.threads} threads.`
      : 'Done. WebAssembly ran on one thread.';
  } finally {
    kiln.close();
  }
}

button.addEventListener('click', () => {
  if (running) {
    running.abort(new Error('the figures so far stand'));
    return;
  }
  running = new AbortController();
  button.textContent = 'Stop';
  clearCells('td');
  void run(running.signal)
    .catch((error: unknown) => `Stopped: ${messageOf(error)}.`)
    .then((message) => {
      running = undefined;
      button.textContent = 'Run again';
      clearCells('td.busy');
      setText('status', message);
    });
});
document.addEventListener('visibilitychange', () => {
  if (document.hidden)
    running?.abort(new Error('the page was hidden, and browsers slow hidden pages down'));
});
clearCells('td');
