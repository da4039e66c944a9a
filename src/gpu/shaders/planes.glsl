// The shape of the planes that the includer's `arguments.planes` describes.

int PlaneShift(int plane) { return plane == 1 || plane == 2 ? arguments.planes.chroma_shift : 0; }

int PlaneWidth(int plane) {
  return (arguments.planes.width + PlaneShift(plane)) >> PlaneShift(plane);
}

int FirstWordOfRow(int plane, int y) {
  return arguments.planes.offsets[plane] + y * arguments.planes.strides[plane];
}
