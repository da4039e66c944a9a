import { colorSpaceOf, conversionCube, cubeSide } from '../display-color.ts';
import type { Color } from '../types.ts';
import { textureUsage } from './gpu.ts';

// A canvas cannot be written by a kernel everywhere, so a triangle over it copies the picture.
const code = /* wgsl */ `
  override width: u32;
  override is_converted: bool;
  @group(0) @binding(0) var<storage> picture: array<u32>;
  @group(0) @binding(1) var cube: texture_3d<f32>;
  @group(0) @binding(2) var smoothly: sampler;

  @vertex fn cover(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4f {
    return vec4f(vec2f(vec2u(corner & 1, corner >> 1)) * 4 - 1, 0, 1);
  }

  @fragment fn copy(@builtin(position) at: vec4f) -> @location(0) vec4f {
    let pixel = unpack4x8unorm(picture[u32(at.y) * width + u32(at.x)]);
    var color = pixel.rgb;
    if (is_converted) {
      color = textureSampleLevel(cube, smoothly, (color * ${cubeSide - 1} + 0.5) / ${cubeSide}, 0).rgb;
    }
    // A canvas keeps colours multiplied by alpha.
    return vec4f(color * pixel.a, pixel.a);
  }
`;

/** Draws RGBA words from a buffer to a canvas, in the display's colours. */
export class Presenter {
  readonly #device: GPUDevice;
  readonly #width: number;
  #setup:
    | {
        key: string;
        picture: GPUBuffer;
        cube: GPUTexture;
        pipeline: GPURenderPipeline;
        bindings: GPUBindGroup;
      }
    | undefined;

  constructor(device: GPUDevice, width: number) {
    this.#device = device;
    this.#width = width;
  }

  record(commands: GPUCommandEncoder, picture: GPUBuffer, target: GPUTexture, color: Color): void {
    const colorSpace = colorSpaceOf(color);
    const key = JSON.stringify(colorSpace ?? null);
    if (this.#setup?.key !== key || this.#setup.picture !== picture) {
      this.close();
      const cube = this.#createCube(colorSpace);
      this.#setup = {
        key,
        picture,
        cube,
        ...this.#createPipeline(target.format, picture, cube, colorSpace !== undefined),
      };
    }
    const pass = commands.beginRenderPass({
      colorAttachments: [{ view: target.createView(), loadOp: 'clear', storeOp: 'store' }],
    });
    pass.setPipeline(this.#setup.pipeline);
    pass.setBindGroup(0, this.#setup.bindings);
    pass.draw(3);
    pass.end();
  }

  close(): void {
    this.#setup?.cube.destroy();
  }

  #createCube(colorSpace: VideoColorSpaceInit | undefined): GPUTexture {
    const side = colorSpace ? cubeSide : 1;
    const size = [side, side, side];
    const usage = textureUsage.sampled | textureUsage.copyDestination;
    const texture = this.#device.createTexture({
      size,
      dimension: '3d',
      format: 'rgba8unorm',
      usage,
    });
    if (colorSpace) {
      const layout = { bytesPerRow: 4 * side, rowsPerImage: side };
      this.#device.queue.writeTexture({ texture }, conversionCube(colorSpace), layout, size);
    }
    return texture;
  }

  #createPipeline(
    format: GPUTextureFormat,
    picture: GPUBuffer,
    cube: GPUTexture,
    isConverted: boolean,
  ): { pipeline: GPURenderPipeline; bindings: GPUBindGroup } {
    const device = this.#device;
    const module = device.createShaderModule({ code });
    const constants = { width: this.#width, is_converted: Number(isConverted) };
    const pipeline = device.createRenderPipeline({
      layout: 'auto',
      vertex: { module },
      fragment: { module, constants, targets: [{ format }] },
    });
    const resources = [
      { buffer: picture },
      cube.createView(),
      device.createSampler({ magFilter: 'linear', minFilter: 'linear' }),
    ];
    const entries = resources.map((resource, binding) => ({ binding, resource }));
    return {
      pipeline,
      bindings: device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }),
    };
  }
}
