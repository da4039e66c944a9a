import { join } from 'node:path';
import { defineConfig } from 'vite';

const root = join(import.meta.dirname, 'player');

export default defineConfig({
  root,
  base: './',
  appType: 'mpa',
  build: {
    outDir: '../dist',
    emptyOutDir: true,
    target: 'es2022',
    rolldownOptions: { input: [join(root, 'index.html'), join(root, 'bench.html')] },
  },
  preview: {
    // These two let a page use threads.
    headers: {
      'Cross-Origin-Opener-Policy': 'same-origin',
      'Cross-Origin-Embedder-Policy': 'require-corp',
    },
  },
});
