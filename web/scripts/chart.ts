// Draws docs/speed.svg from the benchmarks' output in docs/speed.txt, where a line that starts with #
// names each run and its rival.

import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

interface Race {
  title: string;
  rival: string;
  /** In milliseconds. */
  ours: number;
  theirs: number;
}

const docs = join(import.meta.dirname, '../../docs');
const [width, rowHeight, barStart, barLength] = [760, 52, 270, 270];

function racesOf(run: string): Race[] {
  const [, name = '', decoder = '', encoder = decoder] =
    /^(.+?) against (.+?)(?: and (.+))?$/m.exec(run) ?? [];
  return Object.entries({ decode: decoder, encode: encoder }).flatMap(([job, rival]) => {
    const native = [...run.matchAll(new RegExp(`^  ${job} \\w+ +median +([\\d.]+) us`, 'gm'))];
    const inNode = new RegExp(`${job} ([\\d.]+) .*TurboRes ([\\d.]+)`).exec(run);
    const [ours, theirs] =
      inNode?.slice(1).map(Number) ?? native.map(([, time]) => Number(time) / 1000);
    return ours && theirs ? [{ title: `${name}: ${job}`, rival, ours, theirs }] : [];
  });
}

function bar(y: number, share: number, kind: string, label: string): string {
  const length = Math.max(2, Math.round(share * barLength));
  return (
    `<rect class="${kind}" x="${barStart}" y="${y}" width="${length}" height="16" rx="2"/>` +
    `<text x="${barStart + length + 8}" y="${y + 13}">${label}</text>`
  );
}

function row({ title, rival, ours, theirs }: Race, index: number): string {
  const y = 52 + rowHeight * index;
  const longest = Math.max(ours, theirs);
  const shown = (number: number): number => Number(number.toPrecision(2));
  return [
    `<text x="16" y="${y + 22}">${title}</text>`,
    bar(
      y,
      ours / longest,
      'ours',
      `<tspan class="strong">Framekiln ${shown(ours)} ms, ${shown(theirs / ours)}× as fast</tspan>`,
    ),
    bar(y + 19, theirs / longest, 'theirs', `${rival} ${shown(theirs)} ms`),
  ].join('\n');
}

const races = readFileSync(join(docs, 'speed.txt'), 'utf8').split(/^# /m).flatMap(racesOf);
const height = 52 + rowHeight * races.length;
writeFileSync(
  join(docs, 'speed.svg'),
  `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${height}" width="${width}" height="${height}">
<style>text{font:13px system-ui,sans-serif;fill:#eeebe7}.strong{font-weight:600}.ours{fill:#ff8a3d}.theirs{fill:#6f6b78}</style>
<rect width="${width}" height="${height}" rx="10" fill="#1b1a20"/>
<text class="strong" x="16" y="30">Time for a 1080p frame. Shorter is better, and each pair has its own scale.</text>
${races.map(row).join('\n')}
</svg>
`,
);
