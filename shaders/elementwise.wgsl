// The operations in which one thread computes one quad by itself.

@compute @workgroup_size({{.GroupQuads}}, {{.GroupRows}})
fn main(@builtin(global_invocation_id) id: vec3u) {
  let quad = id.x;
  let row = dispatch.first_row + id.y;
  let item = id.z;
  let quads = quads_of(dispatch.channels);
  if (quad >= quads || row >= result_length(item)) { return; }

{{- if eq .Operation "copy"}}
  store(item, row, quad, in0[row_start(dispatch.in0, item, row) + quad]);

{{- else if eq .Operation "unfold"}}
  const FACTOR = {{.Factor}}u;
  store(item, row, quad, in0[row_start(dispatch.in0, item, row / FACTOR) + row % FACTOR * quads + quad]);

{{- else if eq .Operation "extrapolate"}}
  let towards = in0[row_start(dispatch.in0, item, row) + quad];
  let away = in1[row_start(dispatch.in1, item, row) + quad];
  store(item, row, quad, towards + in2[row_start(dispatch.in2, item, 0u)].x * (towards - away));

{{- else if eq .Operation "depthwise"}}
  var sum = vec4f();
  for (var tap = 0u; tap < dispatch.taps; tap++) {
    let source = row + tap_shift(tap);
    if (source < result_length(item)) {
      sum += in0[row_start(dispatch.in0, item, source) + quad] * in1[row_start(dispatch.in1, 0u, tap) + quad];
    }
  }
  store(item, row, quad, sum);

{{- else if eq .Operation "gather"}}
  let entry = u32(clamp(in0[row_start(dispatch.in0, item, row)].x, 0, i32(dispatch.outputs) - 1));
  let panel = entry / (4u * PANEL_QUADS) - dispatch.first_panel;
  if (panel >= dispatch.panels) { return; } // another dispatch has this entry
  let block = weights(panel, quad, (entry / 4u) % PANEL_QUADS);
  store(item, row, quad, transpose(block)[entry % 4u]);

{{- else if eq .Operation "lookup"}}
  let entry = u32(clamp(in0[row_start(dispatch.in0, item, row)].x, 0, i32(dispatch.entries) - 1));
  store(item, row, quad, in1[row_start(dispatch.in1, 0u, entry) + quad]);

{{- else if eq .Operation "spread"}}
  var spread = vec4f();
  for (var lane = 0u; lane < 4u; lane++) {
    let place = min(4u * quad + lane, dispatch.channels - 1u);
    let channel = place / dispatch.taps;
    let source = row + tap_shift(place % dispatch.taps);
    if (source < result_length(item)) { spread[lane] = in0[row_start(dispatch.in0, item, source) + channel / 4u][channel % 4u]; }
  }
  store(item, row, quad, spread);

{{- else if eq .Operation "collect"}}
  let first_taps = min(vec4u(4u * quad) + LANES, vec4u(dispatch.channels - 1u)) * dispatch.taps;
  var sum = vec4f();
  for (var tap = 0u; tap < dispatch.taps; tap++) {
    let source = row - tap_shift(tap);
    if (source < result_length(item)) {
      let start = row_start(dispatch.in0, item, source);
      let places = first_taps + tap;
      sum += vec4f({{range $k := 4}}in0[start + places[{{$k}}] / 4u][places[{{$k}}] % 4u], {{end}});
    }
  }
  store(item, row, quad, sum);

{{- else if eq .Operation "choose"}}
  let start = row_start(dispatch.in0, item, row);
  let own = in0[start + quad];
  var ahead = vec4u();
  for (var channel = 0u; channel < dispatch.channels; channel++) {
    let rival = vec4f(in0[start + channel / 4u][channel % 4u]);
    ahead += select(vec4u(rival > own), vec4u(rival >= own), vec4u(channel) < vec4u(4u * quad) + LANES);
  }
  store(item, row, quad, vec4f(ahead < vec4u(dispatch.count)));

{{- else if eq .Operation "update"}}
  let factors = in0[row_start(dispatch.in0, 0u, 0u)];
  var added = in1[row_start(dispatch.in1, item, row) + quad];
  {{- if .Descends}}
  added /= sqrt(in2[row_start(dispatch.in2, item, row) + quad]) + factors.z;
  {{- else}}
  if (dispatch.squares != 0u) { added *= added; }
  {{- end}}
  var updated = factors.y * added;
  if (factors.x != 0.0) { updated += factors.x * result[row_start(dispatch.result, item, row) + quad]; }
  store(item, row, quad, updated);

{{- else if eq .Operation "sum_items"}}
  var sum = vec4f();
  for (var source = item; source < dispatch.items; source += dispatch.result.items) {
    if (row < source_length(source)) { sum += summand(source, row, quad); }
  }
  store(item, row, quad, sum);
{{- end}}
}
{{if eq .Operation "sum_items"}}{{template "summand.wgsl" .}}{{end}}
