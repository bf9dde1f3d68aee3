package prose

import "testing"

func TestForTool(t *testing.T) {
	for text, want := range map[string]string{
		"Terraform's lock, and Terraform.":                        "OpenTofu's lock, and OpenTofu.",
		"A Terraform run is a\nTerraform run, via Terraform":      "An OpenTofu run is an\nOpenTofu run, via OpenTofu",
		"HCP Terraform, Terraform Cloud and Terraform 1.15":       "HCP Terraform, Terraform Cloud and Terraform 1.15",
		"`Terraform acquires` https://example.com/Terraform":      "`Terraform acquires` https://example.com/Terraform",
		"Terraform sends none,\nOpenTofu does.\n\nTerraform ends": "Terraform sends none,\nOpenTofu does.\n\nOpenTofu ends",
		"- Terraform ends\n- Terraform warns, OpenTofu does not":  "- OpenTofu ends\n- Terraform warns, OpenTofu does not",
	} {
		if got := ForTool("tofu", text); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
		if got := ForTool("terraform", text); got != text {
			t.Errorf("with Terraform, %q became %q", text, got)
		}
	}
}
