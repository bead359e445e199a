package providers

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net/http"
	"runtime"
	"strconv"
	"strings"
	"time"
)

const (
	// maxReply is the most bytes of text in a reply. A stream wraps each word in an event, so it may be longer.
	maxReply  = 16 << 20
	maxStream = 8 * maxReply
	// maxErrorBody is the most bytes read of a failure's explanation.
	maxErrorBody = 64 << 10
)

// strictTransport adds the key and the headers, and turns every status but success into an *Error before an
// SDK sees it. So all formats fail alike, no SDK retries by itself, and no redirect carries a key elsewhere.
type strictTransport struct{ header http.Header }

func (t strictTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	req = req.Clone(req.Context())
	maps.Copy(req.Header, t.header)
	req.Host = cmp.Or(t.header.Get("Host"), req.Host)
	resp, err := http.DefaultTransport.RoundTrip(req)
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		return nil, &Error{Failure: Unavailable, Detail: err.Error(), retried: true, Fix: certificateFix(err, req.URL.Host)}
	}
	if err != nil {
		return nil, &Error{Failure: Unavailable, Detail: err.Error(), Fix: "check the network, and that " + req.URL.Host + " is running"}
	}
	if resp.StatusCode < http.StatusMultipleChoices {
		body := &boundedBody{ReadCloser: resp.Body, left: maxStream}
		if strings.HasPrefix(resp.Header.Get("Content-Type"), "application/json") {
			body.left = maxReply
		}
		resp.Body = body
		return resp, nil
	}
	defer resp.Body.Close()
	if resp.StatusCode < http.StatusBadRequest {
		return nil, &Error{Failure: Other, Detail: "the server redirects to " + resp.Header.Get("Location"),
			Fix: "prr follows no redirect; if you trust that address, make it the base-url"}
	}
	body, _ := io.ReadAll(io.LimitReader(resp.Body, maxErrorBody)) // the status is enough without it
	failure := bodyFailure(resp.StatusCode, string(body))
	failure.RetryAfter = cmp.Or(retryAfter(resp.Header), failure.RetryAfter)
	if resp.StatusCode == http.StatusPaymentRequired && failure.RetryAfter > 0 && !failure.byCode {
		failure.Failure = RateLimit // OpenRouter holds credit for each request in flight, and frees it after
	}
	if resp.StatusCode == http.StatusNotFound {
		failure.Fix = "check the provider's model and base-url"
	}
	return nil, failure
}

func certificateFix(err error, host string) string {
	switch {
	case errors.As(err, new(x509.HostnameError)), errors.As(err, new(x509.CertificateInvalidError)):
		return "check that the certificate of " + host + " is in date, and is for the name in base-url"
	case runtime.GOOS == "darwin", runtime.GOOS == "windows":
		return "if a private CA signs for " + host + ", add its certificate to the system's store"
	}
	return "if a private CA signs for " + host + ", set SSL_CERT_FILE to a PEM file with its certificate"
}

// boundedBody ends an endless reply, and types a connection that breaks in the middle of one.
type boundedBody struct {
	io.ReadCloser
	left int
}

func (b *boundedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	b.left -= n
	if b.left < 0 {
		return 0, replyTooLong()
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return n, &Error{Failure: Unavailable, Detail: "the reply broke off: " + err.Error()}
	}
	return n, err
}

func replyTooLong() error {
	return &Error{Failure: Other, Detail: "the reply is longer than 16 MiB", Fix: "set max-tokens for this provider in the config"}
}

func retryAfter(header http.Header) time.Duration {
	if wait, err := time.ParseDuration(header.Get("Retry-After-Ms") + "ms"); err == nil {
		return wait
	}
	if seconds, err := strconv.ParseFloat(header.Get("Retry-After"), 64); err == nil && seconds >= 0 {
		const year = 365 * 24 * 3600
		return time.Duration(min(seconds, year) * float64(time.Second))
	}
	if date, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		return max(0, time.Until(date))
	}
	return 0
}

// post sends JSON to an endpoint that neither SDK covers. The caller closes the body.
func (o *outgoing) post(ctx context.Context, url string, request any) (io.ReadCloser, error) {
	data, err := json.Marshal(request)
	if err != nil {
		return nil, err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	req.Header.Set("Content-Type", "application/json")
	resp, err := o.client.Do(req)
	if err != nil {
		return nil, err
	}
	return resp.Body, nil
}
