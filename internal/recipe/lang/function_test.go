package lang

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestUnsafeFunctionsAreLeftOut(t *testing.T) {
	for name := range strings.FieldsSeq(`env expandenv getHostByName now date timezone htmlDate randAlpha uuidv4 randInt shuffle ago
		durationRound toDate mustToDate genCA bcrypt htpasswd derivePassword encryptAES buildCustomCert repeat until untilStep seq
		set unset merge mustMerge osBase osDir osClean osExt osIsAbs call`) {
		_, mistakes := CompileTemplate("{{ "+name+" }}", scope)
		assert.Len(t, mistakes, 1, name)
		assert.False(t, slices.ContainsFunc(Functions(), func(f Function) bool { return f.Name == name }), name)
	}
}

// The tables name library functions by strings, so only running each one shows that it exists and fits.
func TestEveryFunctionIsRunByATest(t *testing.T) {
	exprs := strings.Join(slices.Collect(maps.Keys(exprValues)), "\n")
	templates := strings.Join(slices.Collect(maps.Keys(templateValues)), "\n") + " fail "
	for _, f := range Functions() {
		assert.True(t, !f.InExpr || regexp.MustCompile(`\b`+f.Name+`\(`).MatchString(exprs), f.Signature)
		assert.True(t, !f.InTemplate || regexp.MustCompile(`[ (]`+f.Name+` `).MatchString(templates), f.Signature)
		assert.True(t, strings.HasSuffix(f.Doc, "."), f.Signature)
	}
}
