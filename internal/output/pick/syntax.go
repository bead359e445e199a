package pick

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// span is the pair of marks that open and close a region of a file. If both are the same, it is a string or a fence.
type span struct{ open, close string }

// syntax is how a family of languages writes a comment.
type syntax struct {
	// files lists endings (".go") and whole names, in lower case.
	files   string
	comment span
	// closed lists the strings and block comments in which an inserted comment would become data,
	// or would end the block comment early.
	closed []span
}

var syntaxes = []syntax{
	{".go", span{"//", ""}, []span{{"`", "`"}}},
	{".js .mjs .cjs .jsx .ts .mts .cts .tsx", span{"//", ""}, []span{{"`", "`"}}},
	{".java .kt .kts .scala .sbt .groovy .gradle .swift .dart .cs .fs .fsx jenkinsfile", span{"//", ""}, []span{{`"""`, `"""`}}},
	{".c .h .cc .cpp .cxx .hh .hpp .hxx .mm .cu .ino", span{"//", ""}, []span{{`R"(`, `)"`}}},
	{".rs", span{"//", ""}, []span{{`r#"`, `"#`}}},
	{".zig .proto .sol .scss .less .jsonc .json5 .jsonnet .cue .glsl .sv go.mod go.work", span{"//", ""}, nil},
	{".php", span{"//", ""}, []span{{"?>", "<?"}}},
	{".py .pyi .pyx .bzl .bazel .star .toml .ex .exs .jl .nim .graphql .gql build workspace", span{"#", ""}, []span{{`"""`, `"""`}, {"'''", "'''"}}},
	{".sh .bash .zsh .fish .rb .rake .gemspec .pl .pm .r .tcl .awk .ps1 .psm1 .yaml .yml .tf .tfvars .hcl .nix .cmake .mk .conf " +
		".properties .env .gitignore .dockerignore .gitattributes .editorconfig .dockerfile dockerfile containerfile makefile " +
		"gnumakefile justfile gemfile rakefile vagrantfile codeowners cmakelists.txt requirements.txt", span{"#", ""}, nil},
	{".sql .hs .elm .adb .ads .vhd .vhdl", span{"--", ""}, nil},
	{".lua", span{"--", ""}, []span{{"[[", "]]"}}},
	{".clj .cljs .cljc .edn .el .lisp .scm .rkt", span{";;", ""}, nil},
	{".ini", span{";", ""}, nil},
	{".erl .hrl .tex", span{"%", ""}, nil},
	{".f90 .f95", span{"!", ""}, nil},
	{".vb .vbs", span{"'", ""}, nil},
	{".css", span{"/*", "*/"}, []span{{"/*", "*/"}}},
	{".ml .mli", span{"(*", "*)"}, nil},
	{".md .markdown", span{"<!--", "-->"}, []span{{"<!--", "-->"}, {"```", "```"}, {"~~~", "~~~"}}},
	{".html .htm .xhtml .xml .xsd .xsl .svg .plist .csproj .xaml .vue .svelte", span{"<!--", "-->"}, []span{
		{"<!--", "-->"}, {"<", ">"}, {"<![CDATA[", "]]>"}, {"<script", "</script"}, {"<style", "</style"}, {"<textarea", "</textarea"}}},
}

// syntaxOf goes by the file's name, then its ending, then the program on its first line.
func syntaxOf(file, firstLine string) (syntax, bool) {
	name := strings.ToLower(path.Base(file))
	keys := []string{name, path.Ext(name)}
	if strings.HasPrefix(name, "dockerfile.") {
		keys = append(keys, "dockerfile")
	}
	if program := patterns().interpreter.FindStringSubmatch(firstLine); program != nil {
		keys = append(keys, map[string]string{"sh": ".sh", "python": ".py", "ruby": ".rb", "perl": ".pl", "node": ".js"}[program[1]])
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

var patterns = sync.OnceValue(func() (p struct{ interpreter, header, heredoc, todo *regexp.Regexp }) {
	p.interpreter = regexp.MustCompile(`^#!.*[/ ](?:ba|da|k|z)?(sh|python|ruby|perl|node)[\d.]*(\s|$)`)
	// Lines that work only at the very top of a file.
	p.header = regexp.MustCompile(`(?i)^(#!|<\?xml|<\?php|<!doctype|@charset|#.*coding[:=]|#\s*(syntax|escape|check)\s*=|#cloud-config)`)
	p.heredoc = regexp.MustCompile(`<<[-~<]? ?['"]?([A-Za-z_]\w*)`)
	p.todo = regexp.MustCompile(`^\s*\S{1,4} ` + regexp.QuoteMeta(todoMark))
	return p
})

// accepts reports whether a comment inserted above lines[at] would be read as one. It goes by the marks that
// open and close strings, without parsing, and so may refuse a good place or miss a bad one.
func (s syntax) accepts(lines []string, at int) bool {
	before, after := strings.Join(lines[:at], ""), strings.Join(lines[at:], "")
	for _, closed := range s.closed {
		if strings.LastIndex(before, closed.open) > strings.LastIndex(before, closed.close) {
			return false
		}
	}
	// A PHP file starts as text, as if after a closing tag.
	if s.files == ".php" && !strings.Contains(before, "<?") {
		return false
	}
	// Comments above this import are compiled as C.
	cgo := strings.Contains("\n"+after, "\nimport \"C\"")
	return !cgo && !s.inString(before+after, len(before)) && !inHeredoc(lines, at) && !s.amongElements(before, after)
}

// inString reports whether an offset is inside a string of several lines. Comments and short strings
// are matched too, so that a quotation mark in one opens nothing.
func (s syntax) inString(text string, offset int) bool {
	inside := `(?s:\\.|[^\\])*?`
	if s.files == ".go" {
		inside = `(?s:.)*?` // its long strings have no escapes
	}
	var long []string
	for _, closed := range s.closed {
		if closed.open == closed.close {
			long = append(long, closed.open+inside+closed.close)
		}
	}
	if len(long) == 0 {
		return false
	}
	tokens := "(" + strings.Join(long, "|") + `)|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|` + regexp.QuoteMeta(s.comment.open) + ".*"
	if s.comment.open == "//" {
		tokens += `|/\*(?s:.*?)\*/`
	}
	return slices.ContainsFunc(regexp.MustCompile(tokens).FindAllStringSubmatchIndex(text, -1), func(match []int) bool {
		return match[2] < offset && offset < match[3]
	})
}

// amongElements spots the children of a JSX element, where a line comment is shown as text.
func (s syntax) amongElements(before, after string) bool {
	before = strings.TrimSpace(before)
	return s.comment.open == "//" && strings.Contains(after, "</") &&
		(strings.HasSuffix(before, ">") && !strings.HasSuffix(before, "=>") ||
			strings.HasSuffix(before, "}") && strings.HasPrefix(strings.TrimSpace(after), "<"))
}

func inHeredoc(lines []string, at int) bool {
	opened := map[string]bool{}
	for i, line := range lines {
		word := strings.Trim(line, " \t\r\n;")
		if i >= at && opened[word] {
			return true
		}
		delete(opened, word)
		if i < at && strings.Contains(line, "<<") {
			if match := patterns().heredoc.FindStringSubmatch(line); match != nil {
				opened[match[1]] = true
			}
		}
	}
	return false
}
