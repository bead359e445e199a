package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/term"

	"example.com/prr/internal/app"
	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/output/display"
	"example.com/prr/internal/policy/secret"
	"example.com/prr/runner"
	"example.com/prr/schema"
)

// isInteractive reports whether a question would be seen, and could be answered.
func isInteractive() bool {
	return term.IsTerminal(int(os.Stdin.Fd())) && term.IsTerminal(int(os.Stderr.Fd()))
}

// connectTerminal lets a run ask its questions at the terminal.
func connectTerminal(ctx context.Context, ui *app.UI, progress display.Display) {
	ui.Edit = func(ctx context.Context, text string) (edited string, err error) {
		progress.Pause(func() { edited, err = edit(ctx, text) })
		return edited, err
	}
	if !isInteractive() {
		return
	}
	ui.Ask = func(ctx context.Context, q schema.Question) (answer string, err error) {
		progress.Pause(func() { answer, err = askUser(ctx, q) })
		return answer, err
	}
	ui.Confirm = func(preview *runner.Preview) (agreed bool, err error) {
		progress.Pause(func() { agreed, err = agree(ctx, describePreview(preview)+"Send?", "yes") })
		return agreed, err
	}
	ui.Trust = func(untrusted *app.UntrustedError) (agreed bool, err error) {
		progress.Pause(func() { agreed, err = askForTrust(ctx, untrusted) })
		return agreed, err
	}
}

func askForTrust(ctx context.Context, untrusted *app.UntrustedError) (bool, error) {
	return agree(ctx, "prr: "+secret.New(nil).Text(untrusted.Describe())+"\nTrust it?", "no")
}

func agree(ctx context.Context, question, defaultAnswer string) (bool, error) {
	answer, err := askUser(ctx, schema.Question{Text: question, Choices: []string{"yes", "no"}, Default: defaultAnswer})
	if errors.Is(err, runner.ErrNoAnswer) {
		return false, nil
	}
	return answer == "yes", err
}

// askUser asks until it has an answer. At the end of input, it returns runner.ErrNoAnswer.
func askUser(ctx context.Context, q schema.Question) (string, error) {
	note("\n%s", strings.TrimSpace(q.Text))
	cue := strings.Join(q.Choices, " / ")
	if q.Default != "" {
		cue += fmt.Sprintf(" [%s]", q.Default)
	}
	for {
		fmt.Fprint(os.Stderr, strings.TrimLeft(plaintext.Printable(cue)+" > ", " "))
		typed, err := readLine(ctx)
		if err != nil {
			note("")
			return "", err
		}
		if answer := matchChoice(cmp.Or(typed, q.Default), q.Choices); answer != "" {
			return answer, nil
		}
	}
}

// matchChoice returns the choice that was typed in full, by number or by a unique prefix, or else "".
func matchChoice(typed string, choices []string) string {
	if len(choices) == 0 || slices.Contains(choices, typed) {
		return typed
	}
	if n, err := strconv.Atoi(typed); err == nil && n >= 1 && n <= len(choices) {
		return choices[n-1]
	}
	starting := slices.DeleteFunc(slices.Clone(choices), func(choice string) bool {
		return typed == "" || !strings.HasPrefix(strings.ToLower(choice), strings.ToLower(typed))
	})
	if len(starting) != 1 {
		return ""
	}
	return starting[0]
}

var keyboard = sync.OnceValue(func() *bufio.Reader { return bufio.NewReader(os.Stdin) })

// readLine returns at once on an interrupt. The read that it leaves behind ends with the process.
func readLine(ctx context.Context) (string, error) {
	lines := make(chan string, 1)
	go func() {
		defer close(lines)
		if line, err := keyboard().ReadString('\n'); err == nil {
			lines <- strings.TrimSpace(line)
		}
	}()
	select {
	case line, ok := <-lines:
		if !ok {
			return "", runner.ErrNoAnswer
		}
		return line, nil
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

// edit opens a text in the user's editor.
func edit(ctx context.Context, text string) (string, error) {
	editor := cmp.Or(os.Getenv("EDITOR"), os.Getenv("VISUAL"))
	if editor == "" {
		return "", errors.New("set EDITOR to the program to edit with, then resume")
	}
	file, err := os.CreateTemp("", "prr-*.md")
	if err != nil {
		return "", err
	}
	if _, err := file.WriteString(text); errors.Join(err, file.Close()) != nil {
		return "", fmt.Errorf("write %s for the editor", file.Name())
	}
	// As in git, EDITOR is a piece of shell, such as "code --wait".
	argv := []string{"sh", "-c", editor + ` "$1"`, "sh", file.Name()}
	if runtime.GOOS == "windows" {
		argv = nil
		for _, word := range regexp.MustCompile(`"[^"]*"|\S+`).FindAllString(editor, -1) {
			argv = append(argv, strings.Trim(word, `"`))
		}
		argv = append(argv, file.Name())
	}
	command := exec.CommandContext(ctx, argv[0], argv[1:]...)
	command.Stdin, command.Stdout, command.Stderr = os.Stdin, os.Stderr, os.Stderr
	failure := command.Run()
	edited, err := os.ReadFile(file.Name())
	if failure != nil && string(edited) != text {
		note("What you saved is kept in %s", file.Name()) // an interrupt's error is not shown
	} else {
		_ = os.Remove(file.Name()) // it is only temporary
	}
	if failure != nil {
		return "", fmt.Errorf("the editor failed: %w", failure)
	}
	return plaintext.Decode(edited), err
}
