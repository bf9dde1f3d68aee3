package cli

import (
	"github.com/spf13/cobra"

	"github.com/statelabs/statelabs/engine"
)

const runtimeAuto = "auto"

// machineFlags say where the tool and the servers come from. Every command that
// starts or installs them has these.
type machineFlags struct {
	toolPath, toolVersion string
	runtime               choice
}

func (f *machineFlags) add(cmd *cobra.Command) {
	f.runtime = choice{value: runtimeAuto, allowed: []string{runtimeAuto, "native", "container"}}
	cmd.Flags().StringVar(&f.toolPath, "tool-path", "", "use this `FILE` as the tool, instead of finding or installing one")
	cmd.Flags().StringVar(&f.toolVersion, "tool-version", "", "use exactly this release of the tool, as `X.Y.Z`")
	cmd.Flags().Var(&f.runtime, "runtime", "the `WAY` that a server runs: auto, native or container")
	completeFlag(cmd, "tool-version", cobra.NoFileCompletions)
	completeFlag(cmd, "runtime", cobra.FixedCompletions(f.runtime.allowed, cobra.ShellCompDirectiveNoFileComp))
}

func (f *machineFlags) pinsTool() bool { return f.toolPath != "" || f.toolVersion != "" }

func (f *machineFlags) config(s selection, m *meter) engine.Config {
	c := engine.Config{
		Lab: s.lab, Target: s.target, Progress: m.install,
		ToolPath: f.toolPath, ToolVersion: f.toolVersion, Runtime: f.runtime.value,
	}
	// A recorded submission must list the scenes that the lab had. labs doctor passes no lab.
	if s.lab != nil {
		c.Sitting.Offered = s.lab.For(s.target).SceneIDs()
	}
	return c
}

// repeat returns these flags as text to append to a suggested command. It leaves out
// --tool-path and --tool-version unless that command uses the same tool.
func (f *machineFlags) repeat(sameTool bool) string {
	words := ""
	if sameTool && f.toolPath != "" {
		words += " --tool-path " + shellWord(f.toolPath)
	}
	if sameTool && f.toolVersion != "" {
		words += " --tool-version " + shellWord(f.toolVersion)
	}
	if f.runtime.value != runtimeAuto {
		words += " --runtime " + f.runtime.value
	}
	return words
}
