package tokenizer

import "slices"

// A step is a normaliser, pre-tokeniser, post-processor or decoder as the file
// gives it. Its type decides which fields count.
type step struct {
	Type string `json:"type"`

	Normalizers   []*step `json:"normalizers"`
	PreTokenizers []*step `json:"pretokenizers"`
	Processors    []*step `json:"processors"`
	Decoders      []*step `json:"decoders"`

	Pattern  struct{ String, Regex *string } `json:"pattern"`
	Content  string                          `json:"content"`
	Behavior string                          `json:"behavior"`
	Invert   bool                            `json:"invert"`

	Prepend    string `json:"prepend"`
	StripLeft  bool   `json:"strip_left"`
	StripRight bool   `json:"strip_right"`
	Start      int    `json:"start"`
	Stop       int    `json:"stop"`

	IndividualDigits bool   `json:"individual_digits"`
	AddPrefixSpace   *bool  `json:"add_prefix_space"`
	UseRegex         *bool  `json:"use_regex"`
	Replacement      string `json:"replacement"`
	PrependScheme    string `json:"prepend_scheme"`
	Split            *bool  `json:"split"`

	Single        []struct{ SpecialToken *struct{ ID string } } `json:"single"`
	SpecialTokens map[string]struct{ IDs []int32 }              `json:"special_tokens"`
}

// each visits the steps of a stage in order, opening its sequences.
func (s *step) each(visit func(*step) error) error {
	steps := s.appendTo(nil)
	if len(steps) > maxSteps {
		return damaged("a sequence has more than %d steps", maxSteps)
	}
	for _, s := range steps {
		if err := visit(s); err != nil {
			return err
		}
	}
	return nil
}

func (s *step) appendTo(steps []*step) []*step {
	if s == nil {
		return steps
	}
	if s.Type != "Sequence" {
		return append(steps, s)
	}
	for _, inner := range slices.Concat(s.Normalizers, s.PreTokenizers, s.Processors, s.Decoders) {
		steps = inner.appendTo(steps)
	}
	return steps
}

// scheme says where Metaspace puts a space before the text: always, first or never.
func (s *step) scheme() (string, error) {
	switch {
	case s.Replacement == "":
		return "", damaged("Metaspace has no replacement")
	case !unlessOff(s.AddPrefixSpace):
		return "never", nil
	case s.PrependScheme == "":
		return "always", nil
	case !slices.Contains([]string{"always", "first", "never"}, s.PrependScheme):
		return "", unsupported("prepend_scheme", s.PrependScheme)
	}
	return s.PrependScheme, nil
}

func unlessOff(option *bool) bool { return option == nil || *option }
