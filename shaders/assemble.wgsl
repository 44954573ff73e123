// Adds up pieces, each at its own position. A thread computes one quad, which
// may straddle two of a piece's. Before a piece's start, indices wrap to beyond its end.

fn capacity_of(view: View) -> u32 { return select(view.item_stride / max(view.row_stride, 1u), 1u, view.row_stride == 0u); }

// The four values that start in low, at that lane.
fn straddling(low: vec4f, high: vec4f, lane: u32) -> vec4f {
  let odd = lane % 2u == 1u;
  let early = select(low, vec4f(low.yzw, high.x), odd);
  let late = select(vec4f(low.zw, high.xy), vec4f(low.w, high.xyz), odd);
  return select(early, late, lane >= 2u);
}

@compute @workgroup_size({{.GroupQuads}}, {{.GroupRows}})
fn main(@builtin(global_invocation_id) id: vec3u) {
  let quad = id.x;
  let row = dispatch.first_row + id.y;
  let item = id.z;
  if (quad >= quads_of(dispatch.channels) || row >= result_length(item)) { return; }

  var sum = vec4f();
  {{- range $i := .Pieces}}
  {
    let source = row - dispatch.row{{$i}};
    let first = 4u * quad - dispatch.channel{{$i}};
    let present = vec4u(first) + LANES < vec4u(dispatch.width{{$i}});
    if (source < capacity_of(dispatch.in{{$i}}) && any(present)) {
      let start = row_start(dispatch.in{{$i}}, item, source);
      let last = quads_of(dispatch.width{{$i}}) - 1u;
      let low = in{{$i}}[start + min(first / 4u, last)];
      let high = in{{$i}}[start + min((first + 3u) / 4u, last)];
      sum += select(vec4f(), straddling(low, high, first % 4u), present);
    }
  }
  {{- end}}
  store(item, row, quad, sum);
}
