package gpu

import (
	"fmt"

	"github.com/syrinx/syrinx/gpu/internal/driver"
	"github.com/syrinx/syrinx/graph"
	"github.com/syrinx/syrinx/shaders"
)

// The bindings of shaders/step.wgsl are three uniforms, the result, the
// tensors that the step reads, and last the matrix.
const (
	uniformBindings    = 3
	firstTensorBinding = uniformBindings + 1
)

type shaderTensor struct {
	Name, Type string
	Binding    int
}

type shaderStage struct {
	Kind     string // a WGSL operator or function, or "rotate"
	Of       string // the function, if the stage is its derivative
	Name     string // of its operand, if it has one
	Channels int    // of a table of angles, or 1 for an operand that has only one
	Rotation graph.Rotation
	Slope    float32
}

type shaderMatrix struct {
	graph.Storage
	Convolves, Rectifies bool
	UsedQuads            int
	Normalizes           int // inputs, or none
	Epsilon              float32
}

var stageKinds = map[graph.StageKind]string{
	graph.Add: "+", graph.Multiply: "*", graph.Rotate: "rotate",
	graph.SiLU: "silu", graph.GELU: "gelu", graph.GELUTanh: "gelu_tanh", graph.Mish: "mish",
	graph.Sigmoid: "sigmoid", graph.Tanh: "safe_tanh", graph.LeakyReLU: "leaky_relu",
	graph.SquaredReLU: "squared_relu", graph.Reciprocal: "reciprocal",
}

// pipelineFor compiles the kernel with the step's storage and epilogue built in,
// and returns the tensors that it binds, in order. Sizes, offsets and strides are
// uniforms, so all the layers of a model share a few pipelines.
func (b *Backend) pipelineFor(s graph.Step, k kernel) (driver.Pipeline, []graph.Operand, error) {
	var operands []graph.Operand
	var tensors []shaderTensor
	bind := func(o graph.Operand) string {
		t := shaderTensor{fmt.Sprint("in", len(tensors)), "vec4f", firstTensorBinding + len(tensors)}
		operands, tensors = append(operands, o), append(tensors, t)
		return t.Name
	}
	for _, input := range s.In {
		bind(input)
	}
	switch s.Op.(type) {
	case graph.Gather, graph.Lookup, graph.Scatter:
		tensors[0].Type = "vec4i"
	case graph.CrossEntropy, graph.CrossEntropyGradient:
		tensors[1].Type = "vec4i"
	}
	stages, derivatives := make([]shaderStage, len(s.Epilogue)), false
	for i, stage := range s.Epilogue {
		stages[i] = shaderStage{Kind: stageKinds[stage.Kind], Rotation: stage.Rotation, Slope: stage.Slope}
		if stage.Kind == graph.Rotate || stage.Operand.Channels == 1 {
			stages[i].Channels = stage.Operand.Channels
		}
		if stage.Kind == graph.Derivative {
			stages[i].Of, derivatives = stageKinds[stage.Of], true
		}
		if stage.HasOperand() {
			stages[i].Name = bind(stage.Operand)
		}
	}

	p, inputs := k.parameters, len(tensors)
	p["Appends"], p["Tensors"], p["Epilogue"], p["Matrix"] = s.Out.End != nil, tensors, stages, nil
	p["Derivatives"], p["Sizes"] = derivatives, k.sizeNames()
	if m, ok := s.Matrix.(*matrix); ok {
		op, _ := s.Op.(graph.MatMul)
		described := shaderMatrix{Storage: m.Storage, Convolves: m.Taps > 1, Rectifies: op.Rectify, UsedQuads: m.usedQuads()}
		if op.Normalize {
			described.Normalizes, described.Epsilon = m.Inputs, op.Epsilon
		}
		p["Matrix"] = described
		p["MatrixBinding"] = firstTensorBinding + inputs
		inputs++
	}

	key := fmt.Sprint(k.shader, p)
	if b.pipelines[key] == nil {
		source, err := shaders.Source(p, "step", "activations", k.shader)
		if err != nil {
			return nil, nil, err
		}
		if b.rewrite != nil {
			source = b.rewrite(source)
		}
		// The tests run every variant with each index checked, so the driver need not.
		pipeline, err := b.device.NewPipeline(driver.Kernel{Source: source, Uniforms: uniformBindings, Inputs: inputs, Trusted: true})
		if err != nil {
			return nil, nil, fmt.Errorf("compiling the %s kernel: %w", k.variant, err)
		}
		b.pipelines[key] = pipeline
	}
	return b.pipelines[key], operands, nil
}
