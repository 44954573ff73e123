
// What a sum adds up: its input, or the product of its two.
fn summand(item: u32, row: u32, quad: u32) -> vec4f {
  return in0[row_start(dispatch.in0, item, row) + quad]{{if .Weighted}} * in1[row_start(dispatch.in1, item, row) + quad]{{end}};
}
