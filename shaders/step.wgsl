// What every kernel shares: its bindings, and store(), which applies the
// step's epilogue. Tensors are addressed in quads of four channels. A grid's x
// runs over channels, y over rows and z over items.

{{if index . "MatrixTile"}}{{template "matrix_units.wgsl" .}}{{end}}
const LANES = vec4u(0u, 1u, 2u, 3u);
const LOG2_E = 1.4426950408889634;

struct View { offset: u32, row_stride: u32, item_stride: u32, items: u32 }

struct Dispatch {
  first_row: u32,   // a long step is several dispatches
  first_panel: u32, // and so is a matrix too large for one binding
  panels: u32,
  channels: u32,    // of the result
  taps: u32,
  dilation: u32,
  slope: f32,       // of the leaky ReLU that a convolution applies to its inputs
  input_quads: u32, // this and the next three are per group of the matrix
  tap_quads: u32,   // the same, padded
  outputs: u32,
  group_panels: u32,
  panel_depth: u32, // taps × tap_quads
  result: View,
  {{- range .Tensors}}
  {{.Name}}: View,
  {{- end}}
  {{- range .Sizes}}
  {{.}}: u32,
  {{- end}}
}

struct Lengths { items: array<vec4u, 16> }

@group(0) @binding(0) var<uniform> dispatch: Dispatch;
@group(0) @binding(1) var<uniform> result_lengths: Lengths;
@group(0) @binding(2) var<uniform> source_lengths: Lengths;
@group(0) @binding(3) var<storage, read_write> result: array<vec4f>;
{{- range .Tensors}}
@group(0) @binding({{.Binding}}) var<storage, read> {{.Name}}: array<{{.Type}}>;
{{- end}}

fn result_length(item: u32) -> u32 { return result_lengths.items[item / 4u][item % 4u]; }
fn source_length(item: u32) -> u32 { return source_lengths.items[item / 4u][item % 4u]; }

fn quads_of(channels: u32) -> u32 { return (channels + 3u) / 4u; }

// How far a tap's row is from the result's. Added to a row, it wraps from before the start to beyond the end.
fn tap_shift(tap: u32) -> u32 { return (tap - dispatch.taps / 2u) * dispatch.dilation; }

fn row_start(view: View, item: u32, row: u32) -> u32 {
  return view.offset + (item % view.items) * view.item_stride + row * view.row_stride;
}

// Clears the lanes of a quad that lie past the last channel.
fn within_channels(quad: u32, value: vec4f) -> vec4f {
  return select(vec4f(), value, vec4u(4u * quad) + LANES < vec4u(dispatch.channels));
}

fn store(item: u32, row: u32, quad: u32, computed: vec4f) {
  var v = computed;
  {{- range .Epilogue}}
  {{- if eq .Kind "rotate"}}
  if (4u * quad < {{.Rotation.End}}u && (4u * quad) % {{.Rotation.Period}}u < {{.Rotation.Span}}u) {
    let angles = {{.Name}}[row_start(dispatch.{{.Name}}, item, row) + quad % ({{.Channels}}u / 4u)];
    v = v * angles.xxzz + v.yxwz * angles.yyww * vec4f(-1.0, 1.0, -1.0, 1.0);
  }
  {{- else if .Of}}
  v *= {{.Of}}_derivative({{.Name}}[row_start(dispatch.{{.Name}}, item, row) + quad]{{if eq .Of "leaky_relu"}}, {{.Slope}}f{{end}});
  {{- else if eq .Kind "leaky_relu" "reciprocal"}}
  v = {{.Kind}}(v, {{.Slope}}f);
  {{- else if not .Name}}
  v = {{.Kind}}(v);
  {{- else if eq .Channels 1}}
  v = v {{.Kind}} {{.Name}}[row_start(dispatch.{{.Name}}, item, row)].x;
  {{- else}}
  v = v {{.Kind}} {{.Name}}[row_start(dispatch.{{.Name}}, item, row) + quad];
  {{- end}}
  {{- end}}
  let place = row{{if .Appends}} + source_length(item) - result_length(item){{end}};
  // Zero padding lets the next kernel load whole quads.
  result[row_start(dispatch.result, item, place) + quad] = within_channels(quad, v);
}

{{if .Matrix}}{{template "weights.wgsl" .}}{{end}}
{{if .Derivatives}}{{template "derivatives.wgsl" .}}{{end}}
