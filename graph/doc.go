// Package graph describes a computation once, for any back end.
//
// Model code calls methods on a [Tensor], which record operations and compute
// nothing. [Session.Compile] fuses what was recorded, plans its memory and
// hands the steps to a [Backend]; the resulting [Program] is then replayed as
// often as needed. Every tensor is items × time × channels. A program is
// compiled for the capacity of its time axes and runs at any length within it.
//
// Recording never fails. A tensor built from shapes that do not fit carries
// the fault along, and Compile reports it.
//
// A [Learner] makes variables of a recorded model's weights, and [Gradients]
// records their gradients as more operations.
//
// Nothing here is safe for concurrent use.
package graph
