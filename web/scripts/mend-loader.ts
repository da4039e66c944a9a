// Emscripten's loader is written for an application. No setting gives these things that a library needs.

const mark = '// Changed by scripts/mend-loader.ts.\n';

const changes: [from: string, to: string][] = [
  // Node's globals stay as they are. Its workers get no flags, some of which would stop them.
  ['global.Worker=worker_threads.Worker;', ''],
  [
    'worker=new Worker(',
    'worker=ENVIRONMENT_IS_NODE?' +
      'new worker_threads.Worker(new URL(_scriptName),{workerData:"em-pthread",execArgv:[]}):' +
      'new Worker(',
  ],
  // A failed load rejects this promise too, and that would end a Node process.
  ['readyPromiseReject=reject});', 'readyPromiseReject=reject});readyPromise.catch(()=>{});'],
  // A wait that never ends would keep a closed library's memory. Messages do the same job.
  ['typeof Atomics.waitAsync==="function"', 'false'],
  // An await at the top level stops require(), and bundlers that make classic workers.
  [
    "isPthread = (await import('worker_threads')).workerData === 'em-pthread';",
    "import('worker_threads').then(({ workerData }) => workerData === 'em-pthread' && Module());",
  ],
];

export function mendLoader(code: string): string {
  if (code.startsWith(mark)) return code;
  return changes.reduce((text, [from, to]) => {
    if (text.split(from).length !== 2) throw new Error(`the loader should have one ${from}`);
    return text.replace(from, to);
  }, mark + code);
}
