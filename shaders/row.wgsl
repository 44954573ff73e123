
// What the kernels share whose workgroups each take one row. Every thread brings
// its share of a reduction, and gets the whole.
const THREADS = {{.Threads}}u;

var<workgroup> partial: array<f32, THREADS>;

fn total_of(thread: u32, share: vec4f) -> f32 {
  partial[thread] = dot(share, vec4f(1.0));
  workgroupBarrier();
  var total = 0.0;
  for (var i = 0u; i < THREADS; i++) { total += partial[i]; }
  workgroupBarrier();
  return total;
}

fn mean_of(thread: u32, share: vec4f) -> f32 { return total_of(thread, share) / f32(dispatch.channels); }

fn largest_of(thread: u32, share: vec4f) -> f32 {
  partial[thread] = max(max(share.x, share.y), max(share.z, share.w));
  workgroupBarrier();
  var largest = partial[0u];
  for (var i = 1u; i < THREADS; i++) { largest = max(largest, partial[i]); }
  workgroupBarrier();
  return largest;
}
