package filetext

import (
	"bytes"
	"path"
	"strings"
)

const (
	sourceExtensions = " .bash .bat .c .cc .cjs .cmake .cmd .cpp .cs .css .cts .dart .ex .exs .go .gradle .groovy .h .hpp .html .java .js .json .jsx" +
		" .kt .kts .lua .md .mjs .mk .mts .php .pl .pm .ps1 .py .rb .rs .scala .sh .sql .svelte .swift .tf .toml .ts .tsx .txt .vue .xml .yaml .yml .zig .zsh" +
		" .asm .clj .cxx .erl .fish .fs .hh .hs .htm .hxx .inc .jl .jsp .m .ml .mm .nix .phtml .psm1 .pyw .r .rake .s .sol .tcl .vb .vbs "
	sourceNames = " .envrc dockerfile gemfile gnumakefile jenkinsfile makefile rakefile "

	dataExtensions = " .7z .a .aar .ai .apk .avi .avif .bin .bmp .br .bz2 .ckpt .class .dat .db .deb .der .dll .dmg .doc .docx .ds_store .dylib .eot .exe" +
		" .flac .gguf .gif .glb .gz .h5 .heic .icns .ico .iso .jar .jpeg .jpg .lib .m4a .mkv .mo .mov .mp3 .mp4 .npy .npz .o .odp .ods .odt .ogg .onnx" +
		" .otf .parquet .pb .pdf .pkl .png .ppm .ppt .pptx .psd .pt .pth .pyc .rar .rpm .safetensors .so .sqlite .tar .tgz .tif .tiff .ttc .ttf" +
		" .wasm .wav .webm .webp .whl .woff .woff2 .xls .xlsx .xz .zip .zst "
)

func listed(list, word string) bool { return strings.Contains(list, " "+strings.ToLower(word)+" ") }

// NamedAsData reports whether a file's name is that of a format that is not text. Where the bytes
// cannot be seen, any other file may be source.
func NamedAsData(name string) bool { return listed(dataExtensions, path.Ext(name)) }

// HasKnownName reports whether a name is that of source or of a data format, as "a.py" is and "user.login" is not.
func HasKnownName(name string) bool { return NamedAsData(name) || ShouldBeText(name, nil) }

// ShouldBeText reports whether a file with binary content may be source in disguise: it is named as
// source, or has the mark of UTF-16, or it starts as a script and is not named as data. To a shell, a script is any file whose
// first line, or first 80 bytes, have no NUL.
func ShouldBeText(name string, data []byte) bool {
	const shellSample = 80
	start, _, _ := bytes.Cut(data, []byte{0})
	return listed(sourceExtensions, path.Ext(name)) || listed(sourceNames, path.Base(name)) ||
		bytes.HasPrefix(data, []byte("#!")) || isMarkedUTF16(data) ||
		!NamedAsData(name) && (bytes.Contains(start, []byte("\n")) || len(start) >= shellSample)
}
