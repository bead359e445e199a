package pick

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// span is the pair of marks that open and close a comment.
type span struct{ open, close string }

// syntax is how a family of languages writes a comment, and where it allows none.
type syntax struct {
	// files lists endings (".go") and whole names, in lower case.
	files   string
	comment span
	// closed has a pattern for each kind of string, tag or block in which a comment would become data. The earlier one wins.
	closed []string
	// joined matches a line that belongs with the next one.
	joined string
}

// raw and escaped match from a mark to its partner or, if it has none, to the end of the file.
func raw(open, end string) string     { return open + `(?s:.*?)(?:` + end + `|\z)` }
func escaped(open, end string) string { return open + `(?s:\\.|[^\\])*?(?:` + end + `|\z)` }

// template matches a JavaScript template with others nested in it.
func template(depth int) string {
	if depth == 0 {
		return escaped("`", "`")
	}
	return "`(?s:\\\\.|\\$\\{(?:\\{[^`{}]*\\}|" + template(depth-1) + "|[^`}])*\\}|[^`])*(?:`|\\z)"
}

// These match what fits on one line, so that a quotation mark in it opens nothing.
const (
	short        = `"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'`
	character    = `'\\?.'`
	regexLiteral = `[(,=:~] */(?:\\.|[^/*\\\n])(?:\\.|[^/\\\n])*/`
)

const (
	// quote is a single quotation mark that is no apostrophe.
	quote  = `\B'`
	braces = `\{(?:\{[^{}]*\}|[^}])*\}`
)

var (
	slashes, hash, dashes, markup = span{"//", ""}, span{"#", ""}, span{"--", ""}, span{"<!--", "-->"}

	double, triple = escaped(`"`, `"`), escaped(`"""`, `"""`)
)

var syntaxes = []syntax{
	{".go", slashes, []string{raw("`", "`"), short}, ""},
	{".js .mjs .cjs .jsx .ts .mts .cts .tsx", slashes, []string{template(2), regexLiteral, short}, ""},
	{".java .swift .groovy .gradle .dart .cue jenkinsfile", slashes, []string{triple, escaped("'''", "'''"), short}, ""},
	{".kt .kts .scala .sbt .cs .fs .fsx", slashes, []string{raw(`"""`, `"""+`), `@\$?"(?:""|[^"])*"`, short}, ""},
	{".c .h .cc .cpp .cxx .hh .hpp .hxx .mm .cu .ino", slashes, []string{raw(`\b[uUL8]*R"\(`, `\)"`), raw(`\b[uUL8]*R"\w+\(`, `\)\w+"`), short}, ""},
	{".rs", slashes, []string{raw(`r##+"`, `"##`), raw(`r#"`, `"#`), raw(`\bb?r"`, `"`), double, character}, ""},
	{".jsonnet", slashes, []string{raw(`\|\|\|`, `\|\|\|`), short}, ""},
	{".zig .proto .sol .scss .less .jsonc .json5 .glsl .sv go.mod go.work", slashes, []string{short}, ""},
	// A PHP file starts as text, as if after a closing tag.
	{".php", slashes, []string{raw(`(?:\A|(?://.*)?\?>)`, `<\?`), double, escaped(quote, "'"), short}, ""},
	{".py .pyi .pyx .bzl .bazel .star .ex .exs .jl .nim .graphql .gql build workspace", hash, []string{triple, escaped("'''", "'''"), short}, ""},
	{".toml", hash, []string{triple, raw("'''", "'''"), short}, ""},
	{".sh .bash .zsh .fish", hash, []string{`\\.|\$\{?#`, double, raw(quote, "'"), short}, ""},
	{".rb .rake .gemspec .pl .pm .r gemfile rakefile vagrantfile", hash, []string{regexLiteral, double, escaped(quote, "'"), short}, ""},
	{".ps1 .psm1", hash, []string{raw(`@"`, `"@`), raw("@'", "'@"), short}, "`$"},
	{".nix", hash, []string{raw("''", `''[^$'\\]`), double}, ""},
	{yamlFiles, hash, []string{short}, ""},
	{".tcl .awk .tf .tfvars .hcl .cmake .mk .conf .properties .env .gitignore .dockerignore .gitattributes .editorconfig .dockerfile " +
		"dockerfile containerfile makefile gnumakefile justfile codeowners cmakelists.txt requirements.txt", hash, []string{short}, ""},
	{".sql", dashes, []string{raw(quote, "'"), short}, ""},
	{".hs .elm .adb .ads .vhd .vhdl", dashes, []string{triple, short}, ""},
	{".lua", dashes, []string{raw(`(?:--)?\[\[`, `\]\]`), raw(`(?:--)?\[=+\[`, `\]=+\]`), short}, ""},
	{".clj .cljs .cljc .edn .el .lisp .scm .rkt", span{";;", ""}, []string{`\\.|;.*`, double}, ""},
	{".ini", span{";", ""}, []string{short}, ""},
	{".erl .hrl .tex", span{"%", ""}, []string{short}, ""},
	{".f90 .f95", span{"!", ""}, []string{short}, ""},
	{".vb .vbs", span{"'", ""}, []string{short}, " _$"},
	{".css", span{"/*", "*/"}, []string{raw(`/\*`, `\*/`)}, ""},
	{".ml .mli", span{"(*", "*)"}, []string{short}, ""},
	// A comment would end a paragraph, a list or a table, so only a heading or a fence stands apart from the next line.
	{".md .markdown", markup, []string{raw("<!--", "-->"), raw("````+", "````+"), raw("```", "```"), raw("~~~~+", "~~~~+"), raw("~~~", "~~~"), `\n(?:    |\t)`},
		"^(?:[^#`~]|`[^`])"},
	{".html .htm .xhtml .xml .xsd .xsl .svg .plist .csproj .xaml .vue .svelte", markup, []string{
		raw("<!--", "-->"), raw(`<!\[CDATA\[`, `\]\]>`), raw("<script", "</script"), raw("<style", "</style"), raw("<textarea", "</textarea"),
		`<(?:"[^"]*"|=\s*'[^']*'|` + braces + `|[^>])*(?:>|\z)`, braces}, ""},
}

const yamlFiles = ".yaml .yml"

// syntaxOf goes by the file's name, then its ending, then the program on its first line. With no ending, the program comes first.
func syntaxOf(file, firstLine string) (syntax, bool) {
	name, ending := strings.ToLower(path.Base(file)), ""
	if program := patterns().interpreter.FindStringSubmatch(firstLine); program != nil {
		ending = map[string]string{"sh": ".sh", "python": ".py", "ruby": ".rb", "perl": ".pl", "node": ".js"}[program[1]]
	}
	keys := []string{name, path.Ext(name), ending}
	if path.Ext(name) == "" {
		slices.Reverse(keys)
	}
	if strings.HasPrefix(name, "dockerfile.") {
		keys = append(keys, "dockerfile")
	}
	for _, key := range keys {
		for _, s := range syntaxes {
			if slices.Contains(strings.Fields(s.files), key) {
				return s, true
			}
		}
	}
	return syntax{}, false
}

var patterns = sync.OnceValue(func() (p struct{ interpreter, header, heredoc, todo, joined, scalar, cgo *regexp.Regexp }) {
	p.interpreter = regexp.MustCompile(`^#!.*[/ ](?:ba|da|k|z)?(sh|python|ruby|perl|node)[\d.]*(\s|$)`)
	// Lines that work only at the very top of a file.
	p.header = regexp.MustCompile(`(?i)^(#!|<\?xml|<\?php|<!doctype|@charset|#.*coding[:=]|#\s*(syntax|escape|check)\s*=|#cloud-config|` +
		`#compdef|#autoload|.*-\*-.*-\*-|// *swift-tools-version)`)
	p.heredoc = regexp.MustCompile(`<<[-~<]? ?['"\\]?([A-Za-z_][\w-]*)`)
	p.todo = regexp.MustCompile(`^\s*\S{1,4} ` + regexp.QuoteMeta(todoMark))
	// In any language: a continued line, or a linter's directive for the next one.
	p.joined = regexp.MustCompile(`\\$|(?i:(?:disable|ignore|lint)[-:]?next)|@ts-(?:ignore|expect-error)|prettier-ignore`)
	p.scalar = regexp.MustCompile(`(?:^|\s)[|>][-+\d]*\s*(?:#.*\s*)?$`)
	// Comments above this import are compiled as C.
	p.cgo = regexp.MustCompile(`(?m)^(?:import "C"|\s*"C"\s*$)`)
	return p
})
