package s3

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"github.com/statelabs/statelabs/engine/internal/backend/front"
)

// agent comes before a command's ID in its User-Agent.
const agent = "labs-command/"

var tagged = regexp.MustCompile(agent + `(\w{1,40})`)

const identity = `<GetCallerIdentityResponse xmlns="https://sts.amazonaws.com/doc/2011-06-15/"><GetCallerIdentityResult>` +
	`<Arn>arn:aws:iam::111122223333:user/lab</Arn><UserId>%s</UserId><Account>111122223333</Account>` +
	`</GetCallerIdentityResult></GetCallerIdentityResponse>`

// failure is the body of an S3 error.
type failure struct {
	XMLName xml.Name `xml:"Error"`
	Code    string
	Message string
}

func (a *account) interpret(r *http.Request, body []byte) front.Call {
	key := strings.TrimPrefix(strings.TrimPrefix(r.URL.Path, "/"+bucket), "/")
	call := front.Call{Summary: r.Method + " " + key, ReadOnly: front.Reads(r), Serve: a.serveS3, Key: key, Refuse: refusal}
	call.Deny = refusal(http.StatusForbidden, "AccessDenied", fmt.Sprintf("User: arn:aws:iam::111122223333:user/lab is not authorized to perform: %s on resource: arn:aws:s3:::%s/%s", action(r), bucket, key))
	operation, forTable := strings.CutPrefix(r.Header.Get("X-Amz-Target"), dynamoAPI)
	if forTable {
		call.Refuse = dynamoRefusal
	}
	if m := tagged.FindStringSubmatch(r.UserAgent()); m != nil {
		call.Caller.Command = m[1]
	}
	switch {
	case !a.knows(r):
		call.ReadOnly, call.Serve = true, refusal(http.StatusForbidden, "InvalidAccessKeyId", "The access key is not this lab's.")
	case forTable && a.table == nil:
		call.Summary, call.ReadOnly = "DynamoDB "+operation, true
		call.Serve = dynamoRefusal(http.StatusBadRequest, "ResourceNotFoundException", "Requested resource not found")
	case forTable:
		a.table.interpret(&call, operation, body)
	case r.URL.Path == "/" && bytes.Contains(body, []byte("Action=GetCallerIdentity")):
		// Terraform asks STS who it is before every command.
		call.Summary, call.ReadOnly = "", true
		call.Serve = func(reply *front.Response, _ *http.Request) { fmt.Fprintf(reply, identity, a.keyID) }
	case key == "" && call.ReadOnly:
		call.Summary = "LIST " + bucket
		if r.URL.Query().Has("versions") {
			call.Summary += " versions"
		}
	case r.URL.Query().Has("versionId"):
		call.Summary += " by version"
	case r.Header.Get("If-None-Match") == "*":
		call.Summary += " if absent"
	}
	return call
}

// action is IAM's name for a request on an object.
func action(r *http.Request) string {
	switch {
	case front.Reads(r):
		return "s3:GetObject"
	case r.Method == http.MethodDelete:
		return "s3:DeleteObject"
	}
	return "s3:PutObject"
}

// knows checks the key's ID and not the signature, which gofakes3 cannot. The
// ID is random, and so serves as the password.
func (a *account) knows(r *http.Request) bool {
	user, _, _ := r.BasicAuth()
	return user == a.keyID || strings.Contains(r.Header.Get("Authorization"), "Credential="+a.keyID+"/")
}

func (a *account) serveS3(reply *front.Response, r *http.Request) {
	a.serving.Lock()
	defer a.serving.Unlock()
	a.s3.ServeHTTP(reply, r)
	var f failure
	if reply.Status >= 400 && xml.Unmarshal(reply.Body.Bytes(), &f) == nil {
		reply.Code = f.Code
	}
}

func refusal(status int, code, message string) func(*front.Response, *http.Request) {
	return func(reply *front.Response, _ *http.Request) {
		reply.Status, reply.Code = status, code
		reply.Header().Set("Content-Type", "application/xml")
		_ = xml.NewEncoder(reply).Encode(failure{Code: code, Message: message})
	}
}
