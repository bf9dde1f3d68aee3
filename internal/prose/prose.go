// Package prose makes a lab's sentences name the tool that it is played with.
package prose

import (
	"regexp"
	"strings"
)

var (
	// passageStart matches a blank line, and the start of a list item or a table row.
	passageStart = regexp.MustCompile(`(?m)^[ \t]*($|[-*+] |\d+[.)] |\|)`)
	// name matches the word Terraform, and before that each use of it that must
	// stay: code, an address, one of HashiCorp's services, and a release.
	name = regexp.MustCompile("`[^`]+`|https?://\\S+|HCP\\s+Terraform|Terraform\\s+(Cloud|Enterprise|Registry|v?\\d)|" +
		`\b([Aa]\s+)?Terraform\b`)
)

// ForTool changes Terraform to OpenTofu in Markdown, if the tool is tofu. A
// paragraph, list item or table row that already names OpenTofu compares the
// two, and is left alone.
func ForTool(tool, markdown string) string {
	if tool != "tofu" {
		return markdown
	}
	var out strings.Builder
	from := 0
	for _, at := range append(passageStart.FindAllStringIndex(markdown, -1), []int{len(markdown)}) {
		passage := markdown[from:at[0]]
		if !strings.Contains(passage, "OpenTofu") {
			passage = name.ReplaceAllStringFunc(passage, rename)
		}
		out.WriteString(passage)
		from = at[0]
	}
	return out.String()
}

func rename(match string) string {
	switch before, _ := strings.CutSuffix(match, "Terraform"); strings.TrimSpace(before) {
	case "":
		return "OpenTofu"
	case "a", "A":
		return before[:1] + "n" + before[1:] + "OpenTofu"
	}
	return match
}
