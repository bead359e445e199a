package display

import (
	"fmt"
	"io"
	"os"
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"
)

// The size of a window that does not report one.
const (
	defaultWidth  = 80
	defaultHeight = 24
)

// eraseView erases from the second column: from the top left corner, tmux would save the view to its history.
const eraseView = "\r " + ansi.EraseScreenBelow + "\r"

// screen keeps a view below a blank line, and the cursor on that line. So the view can be found again
// when the window has rewrapped it, and what other code writes to the stream is not painted over.
// Progress is not worth failing a run for: write errors are ignored.
type screen struct {
	w     io.Writer
	shown bool
}

func (s *screen) prepare() {
	if file, ok := s.w.(*os.File); ok {
		lipgloss.EnableLegacyWindowsANSI(file)
	}
}

// room is the size that a view may have. It spares the last column, where terminals differ about
// wrapping, and two rows, so that the cursor's line never scrolls away.
func (s *screen) room() (width, height int) {
	if file, ok := s.w.(*os.File); ok {
		width, height, _ = term.GetSize(int(file.Fd()))
	}
	if width <= 0 || height <= 0 {
		width, height = defaultWidth, defaultHeight
	}
	return width - 1, height - 2
}

func (s *screen) paint(lines []string) {
	if len(lines) == 0 {
		s.clear()
		return
	}
	const nextLine = ansi.EraseLineRight + "\r\n"
	fmt.Fprint(s.w, "\r"+nextLine+strings.Join(lines, nextLine)+ansi.EraseScreenBelow+"\r"+ansi.CursorUp(len(lines)))
	s.shown = true
}

func (s *screen) clear() {
	if s.shown {
		fmt.Fprint(s.w, eraseView)
		s.shown = false
	}
}

func (s *screen) print(lines []string) {
	s.clear()
	fmt.Fprintln(s.w, strings.Join(lines, "\n"))
}
