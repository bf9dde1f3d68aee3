package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/statelabs/statelabs/cmd/labs/internal/grade"
	"github.com/statelabs/statelabs/cmd/labs/internal/report"
	"github.com/statelabs/statelabs/cmd/labs/internal/roster"
	"github.com/statelabs/statelabs/cmd/labs/internal/submission"
	"github.com/statelabs/statelabs/internal/text"
	"github.com/statelabs/statelabs/labs"
)

const (
	formatGradebook = "gradebook"
	maxOutOf        = 1_000_000
)

// peopleFormats are the reports that have a row for each person.
func peopleFormats() []string {
	return []string{formatGradebook, string(roster.Canvas), string(roster.Moodle)}
}

func (all reports) byPeople() bool {
	return slices.ContainsFunc(all, func(r *reportFile) bool {
		return r.format == formatFeedback || slices.Contains(peopleFormats(), r.format)
	})
}

// rosterFlags say who is in a class, and where their marks go.
type rosterFlags struct {
	path            string
	assign, columns []string
	outOf           float64
}

func (f *rosterFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.path, "roster", "", "match work to the people in this `FILE`: a list of names or emails, or Canvas's or Moodle's export")
	flags.StringArrayVar(&f.assign, "assign", nil, "say whose a doubtful file is, as `FILE=PERSON`; may be repeated")
	flags.StringArrayVar(&f.columns, "column", nil, "choose a lab's column in the export, as `LAB=HEADING`, or HEADING for the total; may be repeated")
	flags.Float64Var(&f.outOf, "out-of", 0, "scale marks to these `POINTS`, where the export does not give an assignment's own")
	for _, name := range []string{"column", "out-of"} {
		completeFlag(cmd, name, cobra.NoFileCompletions)
	}
}

// enrolment is the roster flags once they have been read. roster is nil without --roster.
type enrolment struct {
	rosterFlags
	roster *roster.Roster
	owners []grade.Owner
	// export is the report that fills the roster in, if one does.
	export *reportFile
}

// read loads the roster, and refuses flags and reports that cannot work together.
func (f rosterFlags) read(wanted reports, sharded bool) (*enrolment, error) {
	e := &enrolment{rosterFlags: f}
	if sharded && (f.path != "" || wanted.byPeople()) {
		return nil, errors.New("a shard has only part of the class, so the rest would look absent; give --roster, and the reports by people, to --merge")
	}
	var err error
	if f.path != "" {
		if e.roster, err = roster.Read(f.path); err != nil {
			return nil, err
		}
	}
	for _, r := range wanted {
		source, fills := map[roster.Platform]string{
			roster.Canvas: "Canvas's gradebook export",
			roster.Moodle: "Moodle's grading worksheet or gradebook export",
		}[roster.Platform(r.format)]
		switch {
		case !fills:
		case e.roster == nil:
			return nil, fmt.Errorf("the %s report fills in %s; give that with --roster", r.format, source)
		case string(e.roster.Platform) != r.format:
			return nil, fmt.Errorf("the %s report fills in %s, and %s is not one; give it as it was downloaded, or use --report gradebook=FILE", r.format, source, f.path)
		case e.export != nil:
			return nil, fmt.Errorf("the %s report is asked for twice; give it once", r.format)
		default:
			e.export = r
		}
	}
	switch {
	case e.roster == nil && len(f.assign) > 0:
		return nil, errors.New("--assign gives work to someone on a roster; add --roster")
	case e.export == nil && (len(f.columns) > 0 || f.outOf != 0):
		return nil, errors.New("--column and --out-of are for filling in an export; add --report canvas=FILE or moodle=FILE")
	case !(f.outOf >= 0 && f.outOf <= maxOutOf):
		return nil, fmt.Errorf("--out-of is %g; give the assignment's points, up to %d", f.outOf, maxOutOf)
	}
	for _, flag := range f.assign {
		owner, err := grade.ParseOwner(flag, e.roster)
		if err != nil {
			return nil, fmt.Errorf("--assign: %w", err)
		}
		e.owners = append(e.owners, owner)
	}
	return e, nil
}

// plan chooses the export's columns for these labs, if there is an export.
func (e *enrolment) plan(graded func() []grade.Lab) (err error) {
	if e.export == nil {
		return nil
	}
	if e.export.plan, err = report.PlanExport(e.roster, graded(), e.columns, e.outOf); err != nil {
		return badInput{fmt.Errorf("cannot fill in %s: %w", e.path, err)}
	}
	return nil
}

// gradedLabs describes the labs that work is accepted for, on their first targets.
func (o gradeOptions) gradedLabs(accepted []*labs.Lab) []grade.Lab {
	var all []grade.Lab
	for _, lab := range accepted {
		graded := grade.Lab{ID: lab.ID, Title: lab.Title, Named: len(o.labs) > 0}
		target, _ := lab.Target(o.backend, o.tool) // accepted has only labs that fit these flags.
		for _, scene := range lab.For(target).In(labs.Sitting{Seed: max(o.seed, 1), Offered: lab.SceneIDs()}).Scenes {
			graded.Points += scene.Points()
		}
		all = append(all, graded)
	}
	return all
}

// handedIn returns the labs that were named, or that some file is for.
func handedIn(all []grade.Lab, found *submission.Found) []grade.Lab {
	if len(all) > 0 && all[0].Named {
		return all
	}
	ids := map[string]bool{}
	for _, file := range found.Files {
		sub, _ := found.Read(file) // Grading reports a bad file.
		ids[sub.Lab] = true
	}
	return slices.DeleteFunc(slices.Clone(all), func(lab grade.Lab) bool { return !ids[lab.ID] })
}

// summarise says what was filled in, and lists the files whose owner is in doubt. With
// a roster, it returns an error if there are any, or if an --assign could not be applied.
func (e *enrolment) summarise(book *grade.Gradebook, unused []error, streams Streams) error {
	say := func(format string, values ...any) {
		fmt.Fprintln(streams.Err, text.OneLine(fmt.Sprintf(format, values...)))
	}
	if e.roster != nil {
		absent := 0
		for _, p := range book.People {
			if p.Absent() {
				absent++
			}
		}
		say("%d on the roster, of whom %d handed in nothing.", len(book.People), absent)
	}
	if e.export != nil {
		say("Filled in a copy of %s:", e.path)
		for _, line := range e.export.notes {
			say("  %s", line)
		}
	}
	for _, doubt := range book.Doubtful {
		say("Doubtful: %s: %s", doubt.File, doubt.Why)
	}
	for _, err := range unused {
		say("labs: --assign: %v", err)
	}
	switch {
	case e.roster == nil:
		return nil
	case len(book.Doubtful) > 0:
		return badInput{fmt.Errorf("%s counted for nobody; settle each with --assign 'FILE=PERSON', where PERSON is a name, an email, an ID or nobody", text.Plural(len(book.Doubtful), "doubtful file"))}
	case len(unused) > 0:
		return badInput{errors.New("an --assign could not be applied; the reports have all the rest")}
	}
	return nil
}
