package memory

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/policy"
	"example.com/prr/internal/policy/secret"
	"example.com/prr/internal/repo/snapshot"
	"example.com/prr/internal/review/locate"
	"example.com/prr/schema"
)

// The first release named a secret by the form in which it first saw it, here a URL's password.
func TestAnIgnoreOutlivesTheKindOfItsSecret(t *testing.T) {
	const value, stored = "q8Zr2LmX9v" + "Tb4KdW7pYc", "429676b98750f36d"
	for value, holds := range map[string]bool{value: true, value + "2": false} {
		text := secret.New(nil).Text(`url = "postgres://app:` + value + "@db/app\"\napi_key = \"" + value + "\"\n")
		s := schema.Subject{Kind: schema.SubjectFiles, Files: []schema.File{{Path: "a.py", Text: text}}}
		found := locate.Locate([]schema.Finding{{ID: "F1", Title: "Reworded", Category: "security", File: "a.py", Quote: strings.Split(text, "\n")[1]}}, s, nil, "")
		require.NotEqual(t, stored, found[0].Fingerprint)
		ignore := policy.Ignore{Fingerprint: stored, Title: "Committed key", File: "a.py"}
		matches := Code{Subject: s, Files: snapshot.Versions{}}.Matches(t.Context(), found, []policy.Ignore{ignore})["F1"]
		assert.Equal(t, holds, len(matches) == 1 && matches[0].Holds)
	}
}

// The first release gave a login the long hash by its whole length, however short its password.
func TestAnIgnoreOutlivesTheHashOfItsLogin(t *testing.T) {
	locateIn := func(text string) (schema.Subject, []schema.Finding) {
		s := schema.Subject{Kind: schema.SubjectFiles, Files: []schema.File{{Path: "a.sh", Text: text + "\n"}}}
		return s, locate.Locate([]schema.Finding{{ID: "F1", Title: "Reworded", Category: "security", File: "a.sh", Quote: text}}, s, nil, "")
	}
	_, stored := locateIn("curl -u [secret:curl-auth-user:55d65b86] https://h")
	ignore := policy.Ignore{Fingerprint: stored[0].Fingerprint, Title: "Committed login", File: "a.sh"}
	for end, holds := range map[string]bool{"Vt7": true, "Vt8": false} {
		screen := secret.New(nil)
		s, found := locateIn(screen.Text("curl -u " + "admin:Xk9fQ2m" + end + " https://h"))
		matches := Code{Subject: s, Files: snapshot.Versions{}, Screen: screen}.Matches(t.Context(), found, []policy.Ignore{ignore})["F1"]
		assert.Equal(t, holds, len(matches) == 1 && matches[0].Holds)
	}
}
