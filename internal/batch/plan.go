package batch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/syrinx/syrinx"
	"github.com/syrinx/syrinx/internal/catalog"
	"github.com/syrinx/syrinx/internal/codec"
	"github.com/syrinx/syrinx/internal/jobs"
	"github.com/syrinx/syrinx/internal/setting"
	"github.com/syrinx/syrinx/internal/spoken"
)

// Defaults are for all that an item does not say.
type Defaults struct {
	Choice
	// Request has the settings, with no text or voice. Presets leave out those that are for cloning.
	Request syrinx.Request
	Options syrinx.Options
	Format  codec.Format
	// DryRun forbids the download of weights. Such a plan can be previewed, but not run.
	DryRun bool
}

// A Plan has a task, or a fault, for each item of a list.
type Plan struct {
	items []*item // in the list's order
	// queue has the same items, with those of one voice together.
	queue  []*item
	blobs  map[string]blob
	inputs []string
}

type item struct {
	task  Task
	entry Entry
	// seed is nil if any will do.
	seed *uint64
	// cost is in proportion to the time that it takes, roughly, and done is the share of that which is spent.
	cost, done float64
	estimate   float64 // seconds of speech
}

type planner struct {
	Defaults
	plan     *Plan
	settings Settings
	roles    map[Choice]role
}

// NewPlan opens every voice and checks every text. A fault in the defaults is an error, and one in an item fails only that.
func NewPlan(ctx context.Context, list *jobs.List, d Defaults) (*Plan, error) {
	p := &planner{Defaults: d, plan: &Plan{blobs: map[string]blob{}, inputs: append(slices.Clone(list.Files), d.Ref)}, roles: map[Choice]role{}}
	if err := p.adoptSettings(); err != nil {
		return nil, err
	}
	groups, order := map[Choice][]int{}, []Choice(nil)
	for i, job := range list.Items {
		choice := p.choiceOf(job)
		if groups[choice] = append(groups[choice], i); len(groups[choice]) == 1 {
			order, p.plan.inputs = append(order, choice), append(p.plan.inputs, choice.Ref)
		}
	}
	p.plan.items = make([]*item, len(list.Items))
	for _, choice := range order {
		for _, i := range groups[choice] {
			it, err := p.planItem(ctx, list.Items[i], choice)
			if err = cmp.Or(ctx.Err(), err); err != nil {
				return nil, err
			}
			p.plan.items[i], p.plan.queue = it, append(p.plan.queue, it)
		}
	}
	return p.plan, p.identify(ctx)
}

// Clones reports whether any item has a cloned voice.
func (p *Plan) Clones() bool { return slices.ContainsFunc(p.items, (*item).clones) }

func (it *item) clones() bool {
	return it.entry.Status != Failed && slices.ContainsFunc(it.task.voices(), Voice.isCloned)
}

func (p *planner) adoptSettings() error {
	r := p.Request
	p.settings = Settings{
		Verbatim: r.Verbatim, Language: r.Language, Speed: r.Speed, SampleRate: r.SampleRate, Verify: r.Verify,
		Steps: r.Steps, Guidance: r.Guidance, Sway: r.Sway, Solver: r.Solver, Duration: r.Duration, Compat: r.Compat,
	}
	if r.Lexicon == "" {
		return nil
	}
	p.settings.Lexicon = p.addData([]byte(r.Lexicon))
	if _, err := spoken.ParseLexicon(r.Lexicon); err != nil {
		return fmt.Errorf("cannot use the lexicon: %w", err)
	}
	return nil
}

func (p *planner) choiceOf(job jobs.Item) Choice {
	choice := Choice{Voice: job.Voice, Ref: job.Ref}
	if job.Voice == "" && job.Ref == "" {
		choice = p.Choice
	}
	choice.RefText = cmp.Or(job.RefText, choice.RefText)
	return choice
}

func (p *planner) planItem(ctx context.Context, job jobs.Item, choice Choice) (*item, error) {
	it := &item{seed: cmp.Or(job.Seed, p.Request.Seed), entry: newEntry(job, p.Format), task: Task{
		Version: TaskVersion, ID: job.ID, Text: job.Text, Precision: p.Options.Precision, Settings: p.settings, Format: p.Format,
		Slot: math.Round(1000*(job.End-job.Start)) / 1000, // so that moving a cue changes nothing
	}}
	if it.task.Slot > 0 && p.settings.Duration != 0 {
		return nil, setting.Invalid("--duration cannot go with subtitles, whose cues have their own; leave it out")
	}
	it.task.Settings.Speed = cmp.Or(job.Speed, p.settings.Speed)
	request, err := p.castItem(ctx, &it.task, choice)
	if err != nil {
		if known, opened := p.roles[choice]; opened && known.err != nil && choice == p.Choice {
			return nil, err
		}
		it.entry.fail(err)
		return it, nil
	}
	it.entry.Voice = it.task.Voice.Name
	plan, err := request.Plan()
	if err != nil {
		it.entry.fail(err)
		return it, faultInSettings(request, err)
	}
	const cloneCost = 50 // against a preset's, for the same length
	if it.estimate, it.cost = cmp.Or(it.task.Slot, secondsOf(plan)+pausesIn(job.Text)), secondsOf(plan); it.clones() {
		it.cost *= cloneCost
	}
	return it, nil
}

// faultInSettings returns a request's fault if any other text would have had it too.
func faultInSettings(r syrinx.Request, fault error) error {
	r.Text = "One."
	if _, err := r.Plan(); errors.Is(err, setting.ErrInvalid) && err.Error() == fault.Error() {
		return fault
	}
	return nil
}

// castItem gives a task its voices, and the settings that go with them.
func (p *planner) castItem(ctx context.Context, t *Task, choice Choice) (r syrinx.Request, err error) {
	if choice.Ref == "" && choice.RefText != "" {
		return r, errors.New("ref_text needs its recording; give that as ref")
	}
	tags, needsMain := tagsIn(t.Text, t.Settings.Compat)
	names := slices.Sorted(maps.Keys(tags))
	if !needsMain && choice == (Choice{}) {
		choice.Voice = names[0] // for a pause that comes before the first tag
	}
	main := p.cast(ctx, choice)
	if main.err != nil {
		return r, main.err
	}
	t.Voice, t.Tagged = main.Voice, map[string]Voice{}
	tagged, unheard := map[string]*syrinx.Voice{}, main.isCloned() && main.opened.Transcript() == ""
	for _, name := range names {
		other := p.cast(ctx, Choice{Voice: name})
		if other.err != nil {
			return r, other.err
		}
		t.Tagged[name], tagged[name] = other.Voice, other.opened
	}
	switch s := &t.Settings; {
	case !slices.ContainsFunc(t.voices(), Voice.isCloned):
		s.Steps, s.Guidance, s.Sway, s.Solver, s.Duration, s.Compat = 0, nil, nil, "", 0, false
	case t.onlyClones() && !s.Compat:
		s.Language = cmp.Or(s.Language, catalog.SoleLanguage(p.Options.Model))
	}
	if unheard || t.Settings.Verify {
		t.Whisper = p.Options.Whisper
	}
	r = t.request(main.opened, tagged)
	r.Lexicon = p.Request.Lexicon
	return r, nil
}

// identify comes last, so that the faults of the items are known before a model is downloaded.
func (p *planner) identify(ctx context.Context) (err error) {
	var model string
	if p.plan.Clones() {
		if model, err = p.fingerprint(ctx, syrinx.Fingerprint); err != nil {
			return err
		}
	}
	for _, it := range p.plan.items {
		if it.clones() {
			it.task.Model = model
		}
		if it.entry.Status != Failed {
			it.entry.Key = it.task.content()
		}
	}
	return nil
}
