// Crops and scales one field of one component, from a picture of any pixel format to a plane of
// floats in the same buffer. It filters as src/picture/scaler.cpp does on the CPU.
//
// A workgroup makes a run of one row. It goes through the source's columns under that run a batch
// at a time: each invocation filters one column downwards into shared memory, and then adds up the
// part of the batch that lies under its own result. So any ratio needs the same memory.
//
// A sum has three parts: the plain codes, the codes times their alpha, and the alpha.
#version 450
#include "common.glsl"

#define KILN_FUNCTION
#include "picture/lanczos.inc"

layout(local_size_x = kScaleWorkgroupSize) in;

VARIANT(kPlaneFields);
ARGUMENTS(ScaleArguments);
layout(binding = kPictureBinding) buffer Picture { uint picture[]; };

#include "load_codes.glsl"

const bool kWeighs = (kVariant & kWeighsByAlpha) != 0;

// Those of the first taps down, which are all of them at the usual ratios.
shared float row_weights[kScaleWorkgroupSize];
shared float plain_columns[kScaleWorkgroupSize];
shared vec2 weighted_columns[kScaleWorkgroupSize];

int DivFloor(int value, int divisor) {
  return value >= 0 ? value / divisor : -DivCeil(-value, divisor);
}

// The first and the last sample under a result's filter, before the edges repeat.
ivec2 ReachOf(AxisArguments axis, int result) {
  const int center = axis.start + result * axis.step;
  const bool is_copy = axis.step == axis.unit && DivFloor(center, axis.unit) * axis.unit == center;
  const int radius = is_copy ? 1 : kLanczosLobes * max(axis.step, axis.unit);
  return ivec2(DivFloor(center - radius, axis.unit) + 1, DivFloor(center + radius - 1, axis.unit));
}

float WeightOf(AxisArguments axis, int result, int index) {
  const int distance = index * axis.unit - (axis.start + result * axis.step);
  return Lanczos(float(distance) / float(max(axis.step, axis.unit)));
}

// `row` counts the field's. A subsampled component takes the alpha of the first of its pixels.
vec3 PartsAt(int x, int row) {
  const int y = row * arguments.field_count + arguments.field;
  const float code = LoadCode(arguments.component, ivec2(x, y));
  if (!kWeighs) return vec3(code, 0.0, 0.0);
  const bool is_chroma = arguments.component != 0;
  const int pixel_y = is_chroma && kIs420 ? y + row * arguments.field_count : y;
  const float alpha = LoadCode(kAlpha, ivec2(is_chroma ? x << kShiftX : x,
                                             min(pixel_y, arguments.source.planes.height - 1)));
  return vec3(code, code * alpha, alpha);
}

vec3 FilterDown(int x, int row, ivec2 reach) {
  vec3 sum = vec3(0.0);
  float weights = 0.0;
  for (int tap = 0; tap <= reach.y - reach.x; ++tap) {
    const int index = reach.x + tap;
    float weight = row_weights[min(tap, kScaleWorkgroupSize - 1)];
    if (tap >= kScaleWorkgroupSize) weight = WeightOf(arguments.down, row, index);
    sum += weight * PartsAt(x, clamp(index, arguments.down.first, arguments.down.last));
    weights += weight;
  }
  return sum / weights;
}

// As Unweigh in src/picture/scale_kernels.cpp.
float ResultOf(vec3 parts) {
  if (!kWeighs) return parts.x;
  const float faint = kFaintAlpha * arguments.opaque;
  return parts.x +
         clamp(parts.z / faint, 0.0, 1.0) * (parts.y - parts.z * parts.x) / max(parts.z, faint);
}

void main() {
  const AxisArguments across = arguments.across;
  const int row = int(gl_WorkGroupID.y);
  const ivec2 rows = ReachOf(arguments.down, row);
  row_weights[Invocation()] = WeightOf(arguments.down, row, min(rows.x + Invocation(), rows.y));
  barrier();

  const int first_result = int(gl_WorkGroupID.x) * kScaleWorkgroupSize;
  const int last_result = min(first_result + kScaleWorkgroupSize, across.count) - 1;
  const int result = min(first_result + Invocation(), last_result);
  const ivec2 reach = ReachOf(across, result);
  const ivec2 columns =
      clamp(ivec2(ReachOf(across, first_result).x, ReachOf(across, last_result).y), across.first,
            across.last);

  vec3 sum = vec3(0.0);
  float weights = 0.0;
  for (int batch = columns.x; batch <= columns.y; batch += kScaleWorkgroupSize) {
    const int batch_last = min(batch + kScaleWorkgroupSize - 1, columns.y);
    if (batch + Invocation() <= batch_last) {
      const vec3 parts = FilterDown(batch + Invocation(), row, rows);
      plain_columns[Invocation()] = parts.x;
      if (kWeighs) weighted_columns[Invocation()] = parts.yz;
    }
    barrier();
    // The first and the last batch also take the taps beyond the edges.
    const int last = batch_last == columns.y ? reach.y : min(reach.y, batch_last);
    for (int index = batch == columns.x ? reach.x : max(reach.x, batch); index <= last; ++index) {
      const int slot = clamp(index, batch, batch_last) - batch;
      const float weight = WeightOf(across, result, index);
      sum += weight * vec3(plain_columns[slot], kWeighs ? weighted_columns[slot] : vec2(0.0));
      weights += weight;
    }
    barrier();
  }
  if (first_result + Invocation() > last_result) return;
  const int y = row * arguments.field_count + arguments.field;
  picture[arguments.offset + y * across.count + result] =
      floatBitsToUint(arguments.gain * ResultOf(sum / weights));
}
