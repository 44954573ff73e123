// Lays a tensor out for the product kernels: as panels of a matrix, which
// weights.wgsl describes, or transposed, as their input.

const PANEL_QUADS = 16u;

// The items' rows are interleaved, so that those in use come first. All else is zero.
fn source(index: u32, quad: u32) -> vec4f {
  let item = index % dispatch.items;
  let row = index / dispatch.items;
  if (row >= source_length(item) || quad >= quads_of(dispatch.source_channels)) { return vec4f(); }
  return in0[row_start(dispatch.in0, item, row) + quad];
}

// Column k holds channel 4·quad + k of four consecutive rows.
fn transposed(block: u32, quad: u32) -> mat4x4f {
  return transpose(mat4x4f({{range $k := 4}}source(4u * block + {{$k}}u, quad), {{end}}));
}

@compute @workgroup_size({{.GroupQuads}}, {{.GroupRows}})
fn main(@builtin(global_invocation_id) id: vec3u) {
  let quad = id.x;

{{- if eq .Operation "row_per_input"}}
  let row = dispatch.first_row + id.y;
  let inputs = 4u * dispatch.panel_depth;
  if (row >= dispatch.panels * inputs) { return; }
  let panel = dispatch.first_panel + row / inputs;
  let group = panel / dispatch.group_panels;
  result[row * PANEL_QUADS + quad] = source(group * inputs + row % inputs, panel % dispatch.group_panels * PANEL_QUADS + quad);

{{- else if eq .Operation "row_per_output"}}
  let block = dispatch.first_row + id.y;
  if (block >= dispatch.panels * PANEL_QUADS || quad >= dispatch.panel_depth) { return; }
  let values = transposed(dispatch.first_panel * PANEL_QUADS + block, quad);
  let first = (block / PANEL_QUADS * dispatch.panel_depth + quad) * 4u * PANEL_QUADS + block % PANEL_QUADS;
  {{- range $k := 4}}
  result[first + {{$k}}u * PANEL_QUADS] = values[{{$k}}];
  {{- end}}

{{- else if eq .Operation "transpose"}}
  let block = dispatch.first_row + id.y;
  if (block >= dispatch.groups * dispatch.panel_depth || quad >= quads_of(dispatch.source_channels)) { return; }
  let values = transposed(block, quad);
  {{- range $k := 4}}
  result[row_start(dispatch.result, 0u, 4u * quad + {{$k}}u) + block] = values[{{$k}}];
  {{- end}}
{{- end}}
}
