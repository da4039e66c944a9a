// A lake at dusk. Most of it is still, so concealment has detail to keep, and the rest moves in a loop.

type Surface = OffscreenCanvasRenderingContext2D;

// In the scene's own units.
const width = 1280;
const height = 720;
const shore = 500;
const kiln = { x: 905, y: shore - 6 };
const turn = 2 * Math.PI;

/** From 0 to 1, and always the same for a seed. */
function noise(seed: number): number {
  const value = Math.sin(seed * 127.1 + 311.7) * 43758.5453;
  return value - Math.floor(value);
}

function surfaceOf(pixelWidth: number, pixelHeight: number): Surface {
  const surface = new OffscreenCanvas(pixelWidth, pixelHeight).getContext('2d', {
    willReadFrequently: true,
  });
  if (!surface)
    throw new Error(`the browser has no memory for a ${pixelWidth}x${pixelHeight} canvas`);
  surface.scale(pixelWidth / width, pixelHeight / height);
  return surface;
}

function glow(
  surface: Surface,
  x: number,
  y: number,
  radius: number,
  rgb: string,
  alpha: number,
): void {
  const light = surface.createRadialGradient(x, y, 0, x, y, radius);
  light.addColorStop(0, `rgb(${rgb} / ${alpha})`);
  light.addColorStop(0.3, `rgb(${rgb} / ${alpha / 3})`);
  light.addColorStop(1, `rgb(${rgb} / 0)`);
  surface.fillStyle = light;
  surface.fillRect(x - radius, y - radius, 2 * radius, 2 * radius);
}

function drawSky(surface: Surface): void {
  const sky = surface.createLinearGradient(0, 0, 0, shore);
  ['#0b1030', '#27215a', '#6d3274', '#d9566a', '#ffb45e'].forEach((color, i) => {
    sky.addColorStop(i / 4, color);
  });
  surface.fillStyle = sky;
  surface.fillRect(0, 0, width, shore);
  for (let star = 0; star < 420; star++) {
    const altitude = noise(star + 0.3) ** 2;
    surface.fillStyle = `rgb(255 245 235 / ${(1 - altitude) * noise(star + 0.6)})`;
    surface.fillRect(noise(star) * width, altitude * 300, 1.5, 1.5);
  }
  glow(surface, 400, 385, 420, '255 200 120', 0.7);
  surface.fillStyle = '#fff0c9';
  surface.fill(new Path2D('M354 385a46 46 0 1 1 0 1z'));
}

function drawRidges(surface: Surface): void {
  ['#9c4470', '#632f66', '#37204e', '#170f2b'].forEach((color, layer) => {
    const crest = (x: number): number => {
      let y = 385 + 33 * layer;
      for (let wave = 1; wave <= 32; wave *= 2) {
        y += ((46 - 13 * layer) / wave) * Math.sin((x / 190) * wave + 9 * noise(wave + 50 * layer));
      }
      return Math.min(y, shore - 2);
    };
    const ridge = new Path2D(`M0 ${shore}`);
    for (let x = 0; x < width + 3; x += 3) {
      ridge.lineTo(x, crest(x));
      if (layer >= 2) ridge.lineTo(x + 1.5, crest(x) - 9 * layer * noise(x + layer) ** 3);
    }
    ridge.lineTo(width, shore);
    surface.fillStyle = color;
    surface.fill(ridge);
  });
  surface.fill(
    new Path2D(`M${kiln.x - 58} ${shore}c0-70 42-84 45-124v-26h26v26c3 40 45 54 45 124z`),
  );
  surface.fillStyle = '#ffb347';
  surface.fill(new Path2D(`M${kiln.x - 13} ${kiln.y}v-20a13 13 0 0 1 26 0v20z`));
}

export class Scene {
  readonly #still: Surface;
  readonly #surface: Surface;

  constructor(pixelWidth: number, pixelHeight: number) {
    this.#still = surfaceOf(pixelWidth, pixelHeight);
    this.#surface = surfaceOf(pixelWidth, pixelHeight);
    drawSky(this.#still);
    drawRidges(this.#still);
  }

  /** RGBA. `phase` runs from 0 to 1, where the loop closes. */
  draw(phase: number): Uint8ClampedArray {
    const surface = this.#surface;
    surface.drawImage(this.#still.canvas, 0, 0, width, height);
    this.#drawLake(phase);
    surface.globalCompositeOperation = 'lighter';
    glow(surface, kiln.x, kiln.y - 14, 110, '255 130 40', 0.5 + 0.08 * Math.sin(7 * turn * phase));
    for (let ember = 0; ember < 110; ember++) {
      const age = (phase + noise(ember)) % 1;
      const drift =
        (noise(ember + 0.2) - 0.8) * 420 * age ** 1.5 + 16 * age * Math.sin(9 * age + ember);
      const rise = (150 + 190 * noise(ember + 0.4)) * age;
      glow(
        surface,
        kiln.x + drift,
        shore - 150 - rise,
        4 + 7 * noise(ember + 0.7),
        '255 170 70',
        1 - age,
      );
    }
    surface.globalCompositeOperation = 'source-over';
    return surface.getImageData(0, 0, surface.canvas.width, surface.canvas.height).data;
  }

  #drawLake(phase: number): void {
    const surface = this.#surface;
    const { canvas } = this.#still;
    const scale = canvas.height / height;
    for (let depth = 0; depth < height - shore; depth += 2) {
      const sway = (1 + depth / 22) * Math.sin(9 * Math.sqrt(depth) - 3 * turn * phase);
      const mirrored = (shore - 2 - 1.5 * depth) * scale;
      surface.drawImage(
        canvas,
        0,
        mirrored,
        canvas.width,
        2 * scale,
        sway - 12,
        shore + depth,
        width + 24,
        2,
      );
    }
    surface.fillStyle = 'rgb(12 14 48 / 0.4)';
    surface.fillRect(0, shore, width, height - shore);
  }
}
