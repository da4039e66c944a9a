// Where the encoding kernels keep a slice's coefficients, and its alpha.
//
// A string's list has 64 scan positions of `blocks` entries each. Alpha's samples, in raster order,
// are cut up alike. An invocation of the coding kernels takes one position, so word 64 i + p of a
// list holds the entries of the blocks 2 i and 2 i + 1 at position p, in its low and its high half.

layout(binding = kTablesBinding) readonly buffer Tables {
  EncodeTables tables;
  int slice_columns[];  // Where each slice of a row begins and ends, in macroblocks.
};

struct List {
  int component;
  int row;  // These three count macroblocks, and rows go through both pictures.
  int column;
  int width;
  int blocks;
  int first_word;
};

List ListOf(int slice, int component) {
  const int row = slice / tables.slices_per_row;
  const int in_row = slice - row * tables.slices_per_row;
  const int column = slice_columns[2 * in_row];
  const int width = slice_columns[2 * in_row + 1] - column;
  const int chroma_blocks = 4 >> tables.chroma_shift;
  const int all_blocks = (tables.alpha_depth != 0 ? 8 : 4) + 2 * chroma_blocks;
  const int blocks_before = component == 0 ? 0 : 4 + (component - 1) * chroma_blocks;
  const int first_block = (row * tables.columns + column) * all_blocks + blocks_before * width;
  return List(component, row, column, width,
              width * (component == 1 || component == 2 ? chroma_blocks : 4),
              kPositions / 2 * first_block);
}

// A workgroup's x and y are its slice's place, and z its component.
int OwnSlice() { return int(gl_WorkGroupID.y) * tables.slices_per_row + int(gl_WorkGroupID.x); }
