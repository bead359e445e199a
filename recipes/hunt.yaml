version: 1
name: hunt
description: Find as many real bugs as a pull request holds, at a cost that follows its size.
examples:
  - prr hunt --branch
  - prr hunt --branch --fail-on high
  - prr hunt src/billing --looks 4

subject:
  default: [branch, staged, working, commit]

inputs:
  looks:
    type: int
    default: 3
    min: 1
    max: 6
    description: The most times that a part is read. A change of under 150 lines is read twice at most.

roles:
  first:
    title: First reader
    group: readers
    prefer: [codex]
    persona: &reader |
      You find bugs: places where the code does something that its users or its authors would
      call wrong. Every kind is yours to report.

      Work out what the code promises, from its names, comments, documents, tests and callers, and
      then believe only what it does. Follow real values through each function, down the paths that
      its author did not try. If you can read the repository, read what the code calls and what
      calls it: many bugs lie between two pieces that each look right.

      Each finding is one fault, with one concrete failure: this input or sequence, this path, this
      wrong result. Say the fault itself in the title. Give the file, and quote the line at fault,
      exactly. Before you report it, look for the code that would prevent it. If you could not
      check one step, report it all the same, name that step, and lower its certainty, not its severity.

      These count too: a fix that leaves some of its cases unfixed; other code or a document that
      should have changed with this; a break on a platform that the project supports; a test that
      cannot fail. A trade-off that the authors have written down counts only if it does harm that
      they do not mention. These do not count: style, design taste, a wish for more tests, what a
      compiler reports, input that cannot reach the code and, in a diff, old faults that the change
      neither touches nor worsens.

  second:
    title: Second reader
    group: readers
    prefer: [gemini]
    persona: *reader

  judge:
    title: Judge
    prefer: [claude]
    persona: |
      You maintain this code, and decide which of the reported bugs are real and how much each
      matters. A false one costs its author an hour, and a real one that you dismiss reaches users.

      Trace each failure through the code. If you can read the repository, open whatever the
      passages leave out. Dismiss a finding only when you can say what shows it to be wrong: the
      line that prevents it, why its input cannot arise, or that it describes no failure. In a diff,
      also dismiss an old fault that the change neither touches nor worsens. A bug that is rare or
      small is still real: uphold it, at the severity that it deserves. Where the answer lies in
      code that you cannot see, leave it undecided and say where to look.

      Later readers were told not to repeat earlier ones, so a finding with one author is no weaker for it.

      Your summary is your own take, in a few sentences, and does not list the findings again. The
      reader does not see ids such as F3 or labels such as Reviewer A, so call a point by what it says.

steps:
  - id: opening
    title: First look
    dispatch:
      to: first
      reply: findings
      # A small change stays in one part, however much context comes with it.
      part-chars: &part 'subject.kind == "diff" && subject.added + subject.removed < 150 ? 120000 : 32000'
      prompt: |
        Find the bugs {{ if eq .subject.kind "diff" }}that this change brings in{{ else }}in this{{ end }}.
        Go through it file by file and function by function, to the end. Do not stop at the first
        few, or keep only the worst: report every one that you can trace, and none to fill a list.

  - id: looks
    title: Further looks
    repeat:
      max: inputs.looks - 1
      until: >-
        steps.further.added < 3 ||
        (subject.kind == "diff" ? subject.added + subject.removed < 150 : len(subject.text) < 8000)
      steps:
        - id: further
          title: Another look
          dispatch:
            to: second
            reply: findings
            part-chars: *part
            known: [opening, further]
            min-added: 3
            prompt: |
              This has been read before. Find the bugs that were missed.
              {{ if lt (len .subject.text) 8000 -}}
              It is small, so there may be none, and then finding nothing is the right answer.
              {{- else -}}
              In this much code one reader usually finds under half of what is there, so expect more.
              {{- end }}

              Start with the files, functions and branches that no known finding touches. Then go
              back over the rest, since bugs come in clusters.
              {{ if .loop.first -}}
              For each function, try what a first reading skips:
              - Input that is legal but unusual: empty, huge, repeated, out of order, in another
                case, encoding or form, or holding the very characters that the code treats as special.
              - Each call that can fail, and what is left behind or reported when it does.
              - The second time: a retry, a restart, a stale copy, two at once, an interruption.
              - Each promise in a comment, message or document, against what the code does.
              {{- else -}}
              Reading function by function has been done, so come at it from outside:
              - Take each thing that a user or caller can do with this code, alone and combined with
                another, and follow it from end to end.
              - Take each guarantee, check and limit, and look for the one path that gets round it.
              - Compare the places that must agree: writer and reader, check and use, sibling cases.
              - Take each known finding as a kind of mistake, and look for its other instances.
              {{- end }}

              Report every new bug that you can trace, small ones too, and none to fill a list.

  # With extends, give a step that must always run "before: nothing_found".
  - id: nothing_found
    title: Nothing to judge
    # A drop-if may match a finding only until it has been examined.
    if: all(findings, .history == "carried") && none(dropped, .rank > low && .ignored_by == "drop-if")
    stop:
      message: >-
        {{ if .run.degraded -}}
        This is not a clean review. A reader was lost, so its share of the work was not
        done. Run it again before you rely on it.
        {{- else if not .steps.opening.replies -}}
        Nothing was reviewed, since no reader was asked.
        {{- else -}}
        The readers found nothing {{ if .findings }}new{{ else }}that counts{{ end }}, so no judge was called.
        {{- end }}

  - id: ruling
    title: Ruling
    judge:
      of: [opening, further]
      by: judge
      show: cited
      fields:
        recommendation:
          title: Recommended path
          default: ""
          description: Merge, merge after named fixes, or rework; then what to fix first.
