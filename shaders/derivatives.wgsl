
// The derivatives of activations.wgsl. They write 1 − sigmoid(x) as sigmoid(−x), which cannot cancel.

fn sigmoid_derivative(x: vec4f) -> vec4f { return sigmoid(x) * sigmoid(-x); }

fn safe_tanh_derivative(x: vec4f) -> vec4f { return 4.0 * sigmoid_derivative(2.0 * x); }

fn leaky_relu_derivative(x: vec4f, slope: f32) -> vec4f { return select(vec4f(slope), vec4f(1.0), x > vec4f()); }

fn squared_relu_derivative(x: vec4f) -> vec4f { return 2.0 * max(x, vec4f()); }

fn silu_derivative(x: vec4f) -> vec4f { return sigmoid(x) * (1.0 + x * sigmoid(-x)); }

fn gelu_tanh_derivative(x: vec4f) -> vec4f {
  let inner = 1.5957691216 * x * (1.0 + 0.044715 * x * x);
  return sigmoid(inner) * (1.0 + 1.5957691216 * x * (1.0 + 3.0 * 0.044715 * x * x) * sigmoid(-inner));
}

// Φ(x) + x·φ(x).
fn gelu_derivative(x: vec4f) -> vec4f {
  let tail = 0.5 * tail_series(x) * bell(x);
  return select(tail, 1.0 - tail, x > vec4f()) + 0.3989422804 * x * bell(x);
}

// With t = n/(n + 2), as in mish(), 1 − t² is (1 + t)·2/(n + 2).
fn mish_derivative(x: vec4f) -> vec4f {
  let e = exp(clamp(x, vec4f(-60.0), vec4f(20.0)));
  let n = e * (e + 2.0);
  let t = n / (n + 2.0);
  return t + x * (1.0 + t) * (2.0 / (n + 2.0)) * (e / (1.0 + e));
}
