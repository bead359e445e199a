package secret

import (
	"strings"
	"sync"
	"testing"
)

// ordinaryCode is dense with the rules' commonest keywords.
const ordinaryCode = `@@ -10,6 +10,19 @@ func (s *Server) authenticate(r *http.Request) (*Session, error) {
 	// They ask for an access token; the API key is only for the next_task endpoint.
+	token := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
+	claims, err := s.tokens.ParseWithClaimsAndLeeway(token, s.config.Auth.PublicKeys.Current)
+	if errors.Is(err, credentials.ErrPasswordExpired) {
+		return nil, fmt.Errorf("see https://api.example.com/v1/docs/authentication: %w", err)
+	}
+	cacheKey := sha256.Sum256([]byte(claims.Subject))
-	secret = s.secrets.Lookup(context_id, "test_session_store_disk_usage_report_fixture")
 	for key, value := range settings.Values {
 		session.Attributes[key] = value
 	}
`

// BenchmarkFirstText is what one run pays: nothing has been built before.
func BenchmarkFirstText(b *testing.B) {
	for name, text := range map[string]string{
		"ordinary": strings.Repeat(ordinaryCode, 6),
		"secret":   strings.Repeat(ordinaryCode, 6) + "token = " + githubToken(1),
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				rules = sync.OnceValue(newRuleSet)
				New([]string{token(1, 40)}).Text(text)
			}
		})
	}
}

func BenchmarkText3MB(b *testing.B) {
	const size = 3 << 20
	code := strings.Repeat(ordinaryCode, size/len(ordinaryCode))
	for name, text := range map[string]string{
		"ordinary": code,
		"secret":   code + githubToken(1),
		"one line": strings.ReplaceAll(code, "\n", " "),
		"base64":   random(1, letters+digits+"+/", size),
	} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				New([]string{token(1, 40)}).Text(text)
			}
		})
	}
}
