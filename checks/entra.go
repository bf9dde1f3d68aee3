package checks

import (
	"slices"
	"strings"
)

// EntraIs describes the scene's Entra ID tenant.
type EntraIs struct {
	Can        []string `yaml:"can" doc:"What principals can do, each as a name, a space and an ability, such as alice write."`
	Cannot     []string `yaml:"cannot" doc:"What they cannot do."`
	SharedKeys *bool    `yaml:"shared_keys" doc:"Whether the storage account accepts its key, and a SAS."`
}

const (
	entraCan      Code = "entra.can"
	entraCannot   Code = "entra.cannot"
	entraUnknown  Code = "entra.unknown"
	entraKeys     Code = "entra.shared_keys"
	wrongIdentity Code = "identity.other"
)

func (w *EntraIs) test(f Facts, _ int) Verdict {
	for i, claim := range slices.Concat(w.Can, w.Cannot) {
		name, ability, _ := strings.Cut(claim, " ")
		abilities, exists := f.Tenant.Abilities[name]
		switch has, wanted := slices.Contains(abilities, ability), i < len(w.Can); {
		case !exists || describeAbility(ability) == "":
			return fail(entraUnknown, Values{Want: claim})
		case has && !wanted:
			return fail(entraCan, Values{Subject: name, Part: ability})
		case wanted && !has:
			return fail(entraCannot, Values{Subject: name, Part: ability})
		}
	}
	switch {
	case isTrue(w.SharedKeys) && f.Tenant.KeysOff:
		return fail(entraKeys, Values{Got: "off"})
	case isFalse(w.SharedKeys) && !f.Tenant.KeysOff:
		return fail(entraKeys, Values{Got: "on"})
	}
	return pass()
}

// judgeIdentity compares the identity that a condition wants with the one that was used.
func (w Identity) judgeIdentity(got Identity) Verdict {
	if (w.Principal == "" || w.Principal == got.Principal) && (w.Credential == "" || w.Credential == got.Credential) {
		return pass()
	}
	return fail(wrongIdentity, Values{Part: got.Principal, Got: got.Credential})
}
