package entra

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/statelabs/statelabs/checks"
)

// The audiences of tokens.
const (
	Storage    = "https://storage.azure.com"
	Management = "https://management.azure.com"
	Graph      = "https://graph.microsoft.com"
	// Exchange is what a job's OIDC token must be for.
	Exchange = "api://AzureADTokenExchange"
)

// JobHost stands in for the service that gives a GitHub Actions job its OIDC token.
const JobHost = "actions.practice.invalid"

const (
	issuer    = "https://sts.windows.net/" + TenantID + "/"
	jobIssuer = "https://token.actions.githubusercontent.com"
	// Every token is valid from 2020 to 2100, so that one that a learner pasted also works in a replay.
	validFrom, validUntil = 1577836800, 4102444800
)

type claims struct {
	Audience  string `json:"aud"`
	Issuer    string `json:"iss"`
	Subject   string `json:"sub"`
	IssuedAt  int64  `json:"iat"`
	NotBefore int64  `json:"nbf"`
	Expires   int64  `json:"exp"`
	Tenant    string `json:"tid,omitempty"`
	Object    string `json:"oid,omitempty"`
	Client    string `json:"appid,omitempty"`
	// Credential is the lab's own claim: how the principal signed in.
	Credential string `json:"lab_credential,omitempty"`
}

// sign returns the claims as a JWT.
func (c claims) sign() string {
	c.IssuedAt, c.NotBefore, c.Expires = validFrom, validFrom, validUntil
	payload, _ := json.Marshal(c)
	encode := base64.RawURLEncoding.EncodeToString
	text := encode([]byte(`{"alg":"HS256","typ":"JWT"}`)) + "." + encode(payload)
	mac := hmac.New(sha256.New, []byte(TenantID))
	mac.Write([]byte(text))
	return text + "." + encode(mac.Sum(nil))
}

// verify reads a token that sign made for an issuer.
func verify(token, from string) (c claims, ok bool) {
	parts := strings.Split(token, ".")
	if len(parts) != 3 {
		return c, false
	}
	payload, err := base64.RawURLEncoding.DecodeString(parts[1])
	ok = err == nil && json.Unmarshal(payload, &c) == nil && c.Issuer == from && c.sign() == token
	return c, ok
}

// jobRequest is the audience of the token with which a job asks for its OIDC token.
const jobRequest = "https://" + JobHost

func jobRequestToken(subject string) string {
	return claims{Audience: jobRequest, Issuer: jobIssuer, Subject: subject}.sign()
}

// JobToken returns the OIDC token of the job that has a request token.
func JobToken(requestToken, audience string) (string, bool) {
	c, ok := verify(requestToken, jobIssuer)
	if !ok || c.Audience != jobRequest {
		return "", false
	}
	return claims{Audience: audience, Issuer: jobIssuer, Subject: c.Subject}.sign(), true
}

// Refusal is a failed sign-in, with the number that follows AADSTS in its message.
type Refusal struct {
	Code    int
	Message string
}

// SignIn is a request for a token. It has a Secret, or an Assertion: a job's OIDC token.
type SignIn struct{ Client, Secret, Assertion, Scope string }

// Token answers a request for a token.
func (t *Tenant) Token(s SignIn) (string, *Refusal) {
	p, found := t.Find(s.Client)
	if !found || !strings.EqualFold(s.Client, p.ClientID()) {
		return "", &Refusal{700016, fmt.Sprintf("Application with identifier '%.60s' was not found in the directory. Use a client ID from: cloud entra list", s.Client)}
	}
	credential, refusal := t.authenticate(p, s)
	if refusal != nil {
		return "", refusal
	}
	audience, known := audienceOf(s.Scope)
	if !known {
		return "", &Refusal{500011, fmt.Sprintf("The resource principal named %.100s was not found in the tenant. This lab has %s, %s and %s.", s.Scope, Storage, Management, Graph)}
	}
	return claims{
		Audience: audience, Issuer: issuer, Subject: p.ObjectID(),
		Tenant: TenantID, Object: p.ObjectID(), Client: p.ClientID(), Credential: credential,
	}.sign(), nil
}

func (t *Tenant) authenticate(p Principal, s SignIn) (credential string, _ *Refusal) {
	t.mu.Lock()
	defer t.mu.Unlock()
	held := t.principals[p]
	if s.Assertion == "" {
		if !held.secret || s.Secret != p.Secret() {
			return "", &Refusal{7000215, fmt.Sprintf("Invalid client secret provided for app '%s'.", p.ClientID())}
		}
		return checks.BySecret, nil
	}
	switch job, ok := verify(s.Assertion, jobIssuer); {
	case !ok:
		return "", &Refusal{50027, "JWT token is invalid or malformed. This lab takes only a token from $ACTIONS_ID_TOKEN_REQUEST_URL, and no certificate."}
	case job.Audience != Exchange:
		return "", &Refusal{700212, fmt.Sprintf("No matching federated identity record found for presented assertion audience '%.100s'. Ask for %s.", job.Audience, Exchange)}
	case !slices.Contains(held.subjects, job.Subject):
		return "", &Refusal{700213, fmt.Sprintf("No matching federated identity record found for presented assertion subject '%s'.", job.Subject)}
	}
	return checks.ByFederation, nil
}

// audienceOf reads OAuth scopes, such as "https://storage.azure.com/.default openid".
func audienceOf(scopes string) (string, bool) {
	for scope := range strings.FieldsSeq(scopes) {
		switch resource := strings.TrimRight(strings.TrimSuffix(scope, ".default"), "/"); resource {
		case Storage, "https://" + Account + ".blob.core.windows.net":
			return Storage, true
		case Management, "https://management.core.windows.net":
			return Management, true
		case Graph:
			return Graph, true
		}
	}
	return "", false
}

// Bearer says whose a token is. It reports false unless the tenant issued it for this audience.
func (t *Tenant) Bearer(token, audience string) (checks.Identity, bool) {
	c, ok := verify(token, issuer)
	p, found := t.Find(c.Object)
	if !ok || !found || c.Audience != audience {
		return checks.Identity{}, false
	}
	return checks.Identity{Principal: string(p), Credential: c.Credential}, true
}
