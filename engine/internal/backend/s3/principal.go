package s3

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"github.com/statelabs/statelabs/engine/internal/backend/front"
	"github.com/statelabs/statelabs/internal/iam"
)

// principal is an IAM user's name. The empty one is the account's administrator,
// whose keys are in the shells' environment and who has no document.
type principal string

const administrator principal = ""

func (p principal) name() string {
	if p == administrator {
		return "lab"
	}
	return string(p)
}

func (p principal) arn() string { return "arn:aws:iam::" + accountID + ":user/" + p.name() }

var credential = regexp.MustCompile(`Credential=([^/]+)/`)

// keyIDOf returns a principal's access key ID. It starts with the administrator's, so that if
// the learner pastes it, the reference {{backend.user}} covers it in a replay.
func (a *account) keyIDOf(p principal) string {
	if p == administrator {
		return a.keyID
	}
	return a.keyID + "-" + string(p)
}

// sender returns the principal whose access key ID a request has. gofakes3 cannot check the
// signature, but the ID is random, and so serves as the password.
func (a *account) sender(r *http.Request) (_ principal, known bool) {
	id, _, _ := r.BasicAuth()
	if m := credential.FindStringSubmatch(r.Header.Get("Authorization")); m != nil {
		id = m[1]
	}
	if name, ok := strings.CutPrefix(id, a.keyID+"-"); ok {
		name, known = iam.Principal(iam.File(name))
		return principal(name), known
	}
	return administrator, id == a.keyID
}

// Profiles implements backend.WithPrincipals.
func (b *Backend) Profiles(principals []string) map[string]string {
	files := map[string]string{}
	for _, name := range principals {
		files[".aws/config"] += fmt.Sprintf("\n[profile %s]\n%s", name, profileSettings)
		files[".aws/credentials"] += fmt.Sprintf("[%s]\naws_access_key_id = %s\naws_secret_access_key = %s\n\n", name, b.account.keyIDOf(principal(name)), b.account.secret)
	}
	return files
}

// document reads a principal's policy afresh, so a save applies to the next request.
func (a *account) document(p principal) (iam.Document, error) {
	data, exists := a.workspace.Read(iam.File(string(p)), iam.MaxFile+1)
	return iam.Load(string(p), data, exists)
}

// authorize returns the refusal of a principal's request to S3, or nil if its policy allows it.
func (a *account) authorize(p principal, r *http.Request) func(*front.Response, *http.Request) {
	document, err := a.document(p)
	if err != nil {
		return refusal(http.StatusForbidden, malformed, err.Error())
	}
	needed, err := permissions(r)
	if err != nil {
		return refusal(http.StatusNotImplemented, "NotImplemented", err.Error())
	}
	// S3 says that an object is missing only to a caller who may list the bucket.
	if key, ok := strings.CutPrefix(r.URL.Path, "/"+bucket+"/"); ok && needed[0].Action == iam.GetObject {
		if _, exists := a.read(key); !exists {
			needed = append(needed, iam.Request{Action: iam.ListBucket, Resource: iam.ARN(bucket), Prefix: &key})
		}
	}
	for _, request := range needed {
		message := fmt.Sprintf("User: %s is not authorized to perform: %s on resource: %q", p.arn(), request.Action, request.Resource)
		switch document.Decide(request) {
		case iam.ExplicitDeny:
			return refusal(http.StatusForbidden, "AccessDenied", message+" with an explicit deny in an identity-based policy")
		case iam.ImplicitDeny:
			return refusal(http.StatusForbidden, "AccessDenied", message+" because no identity-based policy allows the "+request.Action+" action")
		case iam.Allow:
		}
	}
	return nil
}

// malformed is IAM's code for a document that it will not store.
const malformed = "MalformedPolicyDocument"

const identity = `<GetCallerIdentityResponse xmlns="https://sts.amazonaws.com/doc/2011-06-15/"><GetCallerIdentityResult>` +
	`<Arn>%s</Arn><UserId>%s</UserId><Account>` + accountID + `</Account>` +
	`</GetCallerIdentityResult></GetCallerIdentityResponse>`

// identify answers STS's GetCallerIdentity, which Terraform calls before every command. A
// broken policy document is reported here, for two reasons: no lock has been taken yet, and
// the refusal of a HEAD would have no body to explain it in.
func (a *account) identify(p principal) func(*front.Response, *http.Request) {
	if p != administrator {
		if _, err := a.document(p); err != nil {
			return stsRefusal(http.StatusForbidden, malformed, err.Error())
		}
	}
	return func(reply *front.Response, _ *http.Request) { fmt.Fprintf(reply, identity, p.arn(), a.keyIDOf(p)) }
}

func stsRefusal(status int, code, message string) func(*front.Response, *http.Request) {
	return func(reply *front.Response, r *http.Request) {
		fmt.Fprint(reply, "<ErrorResponse>")
		refusal(status, code, message)(reply, r)
		fmt.Fprint(reply, "</ErrorResponse>")
	}
}
