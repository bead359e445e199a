# Two models of different makers edit one document in turn until neither has a note open.
version: 1
name: spec
description: Tighten a specification until it can be read in only one way.
subject: {default: [], attach: false}

inputs:
  passes: {type: int, default: 4, min: 2, max: 8, description: The most edits.}

roles:
  implementer:
    access: none
    persona: You have to build this with nobody to ask. Mark each place where you would have to guess.
  editor:
    access: none
    unlike: implementer
    persona: You make this specification exact and short. Keep its author's decisions, and add no features.

steps:
  - id: polish
    bounce-until:
      document: "{{ .subject.text }}"
      between: [implementer, editor]
      prompt: "{{ if .loop.last }}This is the last pass: leave a note only where a person must decide.{{ end }}"
      until: loop.pass >= 2 && markers(document) == 0 # both have had a turn
      max: inputs.passes

outputs:
  document: steps.polish.document

gate:
  - warn-if: steps.polish.markers > 0
    message: Some notes are left for you to decide.

report:
  - title: For you to decide
    if: steps.polish.markers > 0
    text: "{{ notes .outputs.document }}"
  - title: Changes
    text: '{{ diff .subject.text .outputs.document | codeBlock "diff" }}'
