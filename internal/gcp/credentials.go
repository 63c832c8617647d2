package gcp

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"

	"google.golang.org/api/impersonate"
	"google.golang.org/api/option"
	transport "google.golang.org/api/transport/http"
)

var serviceAccount = regexp.MustCompile(`^[\w.-]+@[\w.-]+\.gserviceaccount\.com$`)

// CheckImpersonation reports why an account, if any, cannot be impersonated beside an endpoint.
func CheckImpersonation(account, endpoint string) error {
	switch {
	case account == "":
		return nil
	case !serviceAccount.MatchString(account):
		return fmt.Errorf("%.100q is not a service account; give its email address, such as hawser@PROJECT.iam.gserviceaccount.com", account)
	case endpoint != "":
		return errors.New("a Google endpoint or the emulator gets no credentials, so no service account can be impersonated; give only one")
	}
	return nil
}

// sign puts Application Default Credentials on the calls to next, or with an account, the tokens that they get for it over base.
func sign(next, base http.RoundTripper, account string) (http.RoundTripper, error) {
	// The credentials outlive the call that first needs them.
	ctx := context.Background()
	options := []option.ClientOption{option.WithScopes(cloudPlatformScope), option.WithTelemetryDisabled(), option.WithUserAgent("hawser")}
	if account != "" {
		own, err := sign(base, base, "")
		if err != nil {
			return nil, err
		}
		tokens, err := impersonate.CredentialsTokenSource(ctx,
			impersonate.CredentialsConfig{TargetPrincipal: account, Scopes: []string{cloudPlatformScope}},
			option.WithHTTPClient(&http.Client{Transport: own, Timeout: CallTimeout}))
		if err != nil {
			return nil, err
		}
		options = append(options, option.WithTokenSource(tokens))
	}
	return transport.NewTransport(ctx, next, options...)
}

func noToken(err error, account string) *Error {
	message := "cannot get a Google access token: " + Brief(err.Error())
	if account != "" {
		message += "; the worker's own identity needs roles/iam.serviceAccountTokenCreator on " + account
	}
	return &Error{Class: Unreachable, Message: message}
}

// CheckCredentials gets an access token, and calls no API with it. With an endpoint it looks for nothing.
func (c *Connection) CheckCredentials(ctx context.Context) error {
	if c.credentials == nil {
		return nil
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.BaseURL("compute"), nil)
	if err != nil {
		return err
	}
	dry := &authenticating{next: unsent{}, base: c.credentials.base, account: c.credentials.account}
	response, err := dry.RoundTrip(request)
	if err != nil {
		return err
	}
	return response.Body.Close()
}

type unsent struct{}

func (unsent) RoundTrip(*http.Request) (*http.Response, error) {
	return &http.Response{StatusCode: http.StatusNoContent, Body: http.NoBody}, nil
}
