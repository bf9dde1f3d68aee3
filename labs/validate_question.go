package labs

// maxOptions leaves each option a digit to be chosen by.
const maxOptions = 9

func (v validator) question(q *Question, taken map[string]bool, prediction bool) {
	v.name(&q.ID, taken, nil)
	line, right, options := v.lines[q], 0, map[string]bool{}
	for i := range q.Options {
		o := &q.Options[i]
		if !o.When.Applies(v.target) {
			continue
		}
		if options[o.Text] {
			v.problem(v.lines[o], "two options have the same text; reword one")
		}
		options[o.Text] = true
		if o.Right {
			right++
		}
	}
	v.formerWordings(q)
	switch {
	case v.doubted[q]:
	case len(options) == 1 || len(options) > maxOptions:
		v.problem(line, "give from 2 to %d options, or none for a typed answer", maxOptions)
	case q.Once && prediction:
		v.problem(line, "a prediction is never marked; remove once")
	case len(q.Answer) == 0 && prediction:
		v.problem(line, "a prediction needs an answer that measures it, such as \"{{ran.exit}}\"")
	case len(q.Answer) == 0 && right != 1:
		v.problem(line, "give an answer, or mark exactly one option with right: true")
	case len(q.Answer) > 0 && right > 0:
		v.problem(line, "a question with an answer picks its option by is; remove right")
	}
	for i := range q.Answer {
		v.references(&q.Answer[i], "step")
	}
}

// formerWordings makes sure that an old answer leads to one option.
func (v validator) formerWordings(q *Question) {
	owners := map[string]int{}
	for i, o := range q.Options {
		if o.When.Applies(v.target) {
			owners[o.Text] = i
		}
	}
	for i := range q.Options {
		o := &q.Options[i]
		if !o.When.Applies(v.target) {
			continue
		}
		if len(o.Was) > maxWordings {
			v.problem(v.lines[&o.Was], "was can list %d wordings; keep those that work was handed in with", maxWordings)
			continue
		}
		for _, was := range o.Was {
			if owner, taken := owners[was]; taken && owner != i {
				v.problem(v.lines[&o.Was], "%.60q is also a wording of another option, so an answer could mean either; reword that one", was)
			}
			owners[was] = i
		}
	}
}
